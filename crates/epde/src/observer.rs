//! Following a run from outside.

/// Follows a run, and may cancel it.
pub trait Observer: Sync {
    /// A stage has begun.
    fn stage(&self, _name: &str) {}

    /// So many of the stage's steps are done. Not every stage counts its steps.
    fn progress(&self, _done: usize, _total: usize) {}

    /// Whether the run should return its best so far. It is polled between steps.
    fn cancelled(&self) -> bool {
        false
    }
}

/// Lets a run finish, silently.
impl Observer for () {}
