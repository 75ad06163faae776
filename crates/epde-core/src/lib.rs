//! Tokens, terms and equations, and the evolutionary search over them.
