//! Verdicts from samples alone, against worlds whose answers have closed forms.

mod coverage;
mod guards;
mod worlds;
