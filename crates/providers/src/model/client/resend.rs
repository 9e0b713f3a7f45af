//! The retry policy. A request to a model has no side effects, so a duplicate costs only money.

use std::time::Duration;

use futures::{StreamExt, stream::FuturesUnordered};
use tokio::time::{Instant, sleep, sleep_until};

use crate::model::error::ModelError;

const PAUSE: Duration = Duration::from_millis(500);
/// The longest wait before a retry. If the service asks for more, the request is not retried.
const MAX_PAUSE: Duration = Duration::from_secs(5);
const HEDGE_AFTER: Duration = Duration::from_millis(1500);
const MAX_COPIES: usize = 5;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Resend {
    /// Retry once, after a network error, 429 or 5xx.
    Once,
    /// Send a duplicate whenever there has been no answer for a while. The first valid answer wins.
    #[cfg_attr(not(feature = "system-one"), allow(dead_code))]
    Hedged,
}

/// How one attempt failed.
pub(super) enum AttemptError {
    /// A retry would fail in the same way.
    Final(ModelError),
    /// The service answered, but the answer is unusable.
    Invalid(ModelError),
    /// A retry may succeed, after the wait that the service asked for, if any.
    Passing(ModelError, Option<Duration>),
}

impl AttemptError {
    fn into_error(self) -> ModelError {
        let (Self::Final(error) | Self::Invalid(error) | Self::Passing(error, _)) = self;
        error
    }
}

impl Resend {
    pub(super) async fn run<T, Copy>(self, send: impl Fn() -> Copy) -> Result<T, ModelError>
    where
        Copy: Future<Output = Result<T, AttemptError>>,
    {
        match self {
            Self::Hedged => hedged(send).await,
            Self::Once => {
                let pause = match send().await {
                    Err(AttemptError::Passing(_, wait)) if wait.is_none_or(|wait| wait <= MAX_PAUSE) => wait,
                    result => return result.map_err(AttemptError::into_error),
                };
                sleep(pause.unwrap_or(PAUSE)).await;
                send().await.map_err(AttemptError::into_error)
            }
        }
    }
}

async fn hedged<T, Copy>(send: impl Fn() -> Copy) -> Result<T, ModelError>
where
    Copy: Future<Output = Result<T, AttemptError>>,
{
    let mut copies = FuturesUnordered::from_iter([send()]);
    let (mut left, mut next) = (MAX_COPIES - 1, Instant::now() + HEDGE_AFTER);
    loop {
        let setback = tokio::select! {
            biased;
            Some(result) = copies.next() => match result {
                Ok(answer) => return Ok(answer),
                Err(setback) => setback,
            },
            () = sleep_until(next), if left > 0 => {
                copies.push(send());
                (left, next) = (left - 1, Instant::now() + HEDGE_AFTER);
                continue;
            }
        };
        match setback {
            AttemptError::Final(error) => return Err(error),
            AttemptError::Passing(_, Some(wait)) if wait > MAX_PAUSE => left = 0,
            AttemptError::Passing(_, Some(wait)) => next = Instant::now() + wait,
            AttemptError::Passing(_, None) | AttemptError::Invalid(_) => next = next.min(Instant::now() + PAUSE),
        }
        if left == 0 && copies.is_empty() {
            return Err(setback.into_error());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use crate::model::error::Phase;

    /// After how many milliseconds a copy ends, and with which status. 0 is a malformed reply.
    type Fate = (u64, u16);
    const NEVER: Fate = (60_000, 504);

    /// Which copy won or which status was reported, and when each copy left, on the paused clock.
    async fn play(resend: Resend, fates: &[Fate], wait: Option<u64>) -> (Result<usize, u16>, Vec<u128>) {
        let (start, sent) = (Instant::now(), RefCell::new(Vec::new()));
        let send = || async {
            let copy = sent.borrow().len();
            sent.borrow_mut().push(start.elapsed().as_millis());
            let (delay, status) = fates[copy];
            sleep(Duration::from_millis(delay)).await;
            let error = ModelError::new(Phase::Request, "").with_status(status);
            match status {
                200 => Ok(copy),
                0 => Err(AttemptError::Invalid(error)),
                429 | 500.. => Err(AttemptError::Passing(error, wait.map(Duration::from_millis))),
                _ => Err(AttemptError::Final(error)),
            }
        };
        (resend.run(send).await.map_err(|error| error.status.unwrap()), sent.take())
    }

    #[tokio::test(start_paused = true)]
    async fn a_passing_fault_is_retried_once_and_no_other_is() {
        assert_eq!(play(Resend::Once, &[(10, 503), (10, 200)], None).await, (Ok(1), vec![0, 510]));
        assert_eq!(play(Resend::Once, &[(10, 429), (10, 500)], Some(2000)).await, (Err(500), vec![0, 2010]));
        assert_eq!(play(Resend::Once, &[(10, 429)], Some(60_000)).await, (Err(429), vec![0]));
        assert_eq!(play(Resend::Once, &[(10, 400)], None).await, (Err(400), vec![0]));
        assert_eq!(play(Resend::Once, &[(10, 0)], None).await, (Err(0), vec![0]));
        assert_eq!(play(Resend::Once, &[(9000, 200)], None).await, (Ok(0), vec![0]));
    }

    #[tokio::test(start_paused = true)]
    async fn silence_gets_a_copy_every_second_and_a_half_and_five_at_most() {
        assert_eq!(play(Resend::Hedged, &[(1499, 200)], None).await, (Ok(0), vec![0]));
        assert_eq!(play(Resend::Hedged, &[NEVER, (10, 200)], None).await, (Ok(1), vec![0, 1500]));
        assert_eq!(play(Resend::Hedged, &[(2000, 200), NEVER], None).await, (Ok(0), vec![0, 1500]));
        assert_eq!(play(Resend::Hedged, &[NEVER; 5], None).await, (Err(504), vec![0, 1500, 3000, 4500, 6000]));
    }

    #[tokio::test(start_paused = true)]
    async fn only_a_valid_answer_or_a_final_refusal_ends_the_race() {
        assert_eq!(play(Resend::Hedged, &[(1900, 200), (10, 0)], None).await, (Ok(0), vec![0, 1500]));
        assert_eq!(play(Resend::Hedged, &[(10, 503), (10, 200)], None).await, (Ok(1), vec![0, 510]));
        assert_eq!(play(Resend::Hedged, &[(10, 429), (10, 200)], Some(3000)).await, (Ok(1), vec![0, 3010]));
        assert_eq!(play(Resend::Hedged, &[(10, 429)], Some(60_000)).await, (Err(429), vec![0]));
        assert_eq!(play(Resend::Hedged, &[NEVER, (10, 401)], None).await, (Err(401), vec![0, 1500]));
    }
}
