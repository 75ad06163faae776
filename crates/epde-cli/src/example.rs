//! Data that the program carries, so that it can be tried in any folder.

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Example {
    /// A PDE: u_t = 0.1*u_xx - u*u_x
    Burgers,
    /// An ODE: u_tt = -u + 0.2*u_t - 0.2*u^2*u_t
    VanDerPol,
    /// A system: u_t = 20*u - 20*u*v; v_t = -20*v + 20*u*v
    LotkaVolterra,
}

impl Example {
    /// The file's name and contents.
    pub fn file(self) -> (&'static str, &'static [u8]) {
        match self {
            Self::Burgers => ("burgers.npz", include_bytes!("../../../datasets/burgers.npz")),
            Self::VanDerPol => ("van-der-pol.csv", include_bytes!("../../../datasets/van-der-pol.csv")),
            Self::LotkaVolterra => {
                ("lotka-volterra.csv", include_bytes!("../../../datasets/lotka-volterra.csv"))
            }
        }
    }
}
