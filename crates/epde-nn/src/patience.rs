//! When training has stopped paying.

/// Runs out after some steps in a row in which an error has not fallen to a share of its last mark.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    steps: usize,
    share: f64,
    mark: f64,
    waited: usize,
}

impl Patience {
    /// Waits `steps` for the error to fall to `share` of what it was.
    pub const fn new(steps: usize, share: f64) -> Self {
        Self { steps, share, mark: f64::INFINITY, waited: 0 }
    }

    /// Notes the error after a step, and says whether to give up.
    pub fn runs_out(&mut self, error: f64) -> bool {
        self.waited += 1;
        if error < self.share * self.mark {
            (self.mark, self.waited) = (error, 0);
        }
        self.waited >= self.steps
    }
}
