//! The form in which the networks take their inputs.

/// Declares a struct of numbers, with their names and values in one order.
macro_rules! numbers {
    ($(#[$doc:meta])* $type:ident { $($name:ident),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub(super) struct $type { $(pub $name: f32,)* }

        impl $type {
            pub(super) const NAMES: &[&str] = &[$(stringify!($name)),*];

            pub(super) fn values(&self) -> Vec<f32> {
                vec![$(self.$name),*]
            }
        }
    };
}
pub(super) use numbers;

pub(super) fn flag(holds: bool) -> f32 {
    f32::from(u8::from(holds))
}
