//! The Adam optimiser, with weight decay.

/// The running means of each weight's gradient and of its square.
pub(super) struct Adam {
    moments: Vec<[f32; 2]>,
}

/// The settings of one step.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub rate: f32,
    pub decay: f32,
}

impl Step {
    /// The rate rises over the first twentieth of the run, while the means settle, and then falls to 0.
    pub(super) fn at(self, step: usize, steps: usize) -> Self {
        let done = (step + 1) as f32 / steps as f32;
        Self { rate: self.rate * (20.0 * done).min(1.0 - done), ..self }
    }
}

impl Adam {
    pub(super) fn new(weights: usize) -> Self {
        Self { moments: vec![[0.0; 2]; weights] }
    }

    /// Moves the weights that start at the index `first`.
    pub(super) fn update<'a>(&mut self, first: usize, weights: impl Iterator<Item = (&'a mut f32, f32)>, step: Step) {
        for ((weight, gradient), [mean, square]) in weights.zip(&mut self.moments[first..]) {
            // Numbers that decay towards 0 would become denormal, and very slow to work with.
            *mean = 0.9 * *mean + 0.1 * gradient + 1e-20;
            *square = 0.99 * *square + 0.01 * gradient * gradient + 1e-20;
            *weight -= step.rate * (*mean / (square.sqrt() + 1e-6) + step.decay * *weight);
        }
    }
}
