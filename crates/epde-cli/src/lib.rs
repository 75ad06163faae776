//! The epde command.
