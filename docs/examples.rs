#![doc = include_str!("extending.md")]
#![doc = include_str!("sampled.md")]
