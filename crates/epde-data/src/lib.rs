//! Datasets of sampled fields, and the file readers.
