//! The actions that consult a chat model. A tab is free for other calls while the model thinks.

mod act;
mod consultation;
mod extract;
mod observe;
mod step;

pub use act::Acting;
pub use consultation::Consulted;
pub use extract::ReplySchema;
pub use observe::{AiAnswer, Finding};
pub use step::Step;
