//! The laws of jointed bodies, which are short only with the other angles' accelerations on the right.

use epde_core::Function::{Cos, Sin};
use epde_core::{Jet, Term};

use super::genome::{Gene, Genome};
use super::table::Table;
use super::tree::Outer::Call;
use super::tree::{Fixed, Summand, Tree};

/// Lagrange's equation for one link of a chain in a plane: its weight, friction, and each other link's inertial and
/// centrifugal pull. Nothing unless the equation is of second order in time alone, and there are other fields.
pub fn chain(table: &Table) -> Option<Genome> {
    let (symbols, field) = (table.round.task.pool.symbols, table.round.current.field);
    let is_chain = symbols.axes.len() == 1 && symbols.fields > 1 && 2 * symbols.fields <= table.states.len();
    if !is_chain || table.round.current.lhs.as_jet() != Some(Jet::along(field, 0, 2)) {
        return None;
    }
    let jet = |field: usize, order: u8| Term::from(Jet::along(field, 0, order));
    let mut genes = vec![Gene::new(Tree::of(Call(Sin), &jet(field, 0)), &Term::ONE)];
    for other in (0..symbols.fields).filter(|&other| other != field) {
        let bend = [Summand::new(Fixed(1.0), &jet(field, 0)), Summand::new(Fixed(-1.0), &jet(other, 0))];
        genes.push(Gene::new(Tree::new(Call(Cos), bend.clone()), &jet(other, 2)));
        genes.push(Gene::new(Tree::new(Call(Sin), bend), &jet(other, 1).pow(2)));
    }
    Some(Genome { plain: Vec::new(), genes })
}
