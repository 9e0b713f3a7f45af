//! Runs a caller's code in QuickJS, on a thread of its own. Its only reach is a channel for steps.

use std::{
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread,
};

use futures::channel::mpsc::{UnboundedReceiver, unbounded};
use rquickjs::{CatchResultExt, Context, Ctx, Exception, Function, Promise, Runtime};
use serde::Deserialize;
use serde_json::Value;
use tabwire_engine::{Code, Error, Result};
use tokio_util::sync::{CancellationToken, DropGuard};

const SET_UP: &str = concat!(include_str!("../../../js/sandbox.js"), "runScript");
const MAX_MEMORY_BYTES: usize = 64 << 20;
const MAX_STACK_BYTES: usize = 2 << 20;
const MAX_LOG_CHARS: usize = 10_000;
/// The lines that the engine puts before the body of a function.
const HEADER_LINES: usize = 2;

pub(super) enum Event {
    /// The code waits for this action, as JSON, to be answered.
    Step(String, mpsc::Sender<String>),
    Ended(Ending),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Ending {
    Value(Value),
    /// The code did not catch the failure of this step.
    Step(usize),
    Thrown {
        message: String,
        stack: String,
    },
}

/// What the code has printed.
#[derive(Default)]
struct Log {
    lines: Vec<String>,
    chars: usize,
    left_out: usize,
}

/// Running code. It is stopped when this is dropped.
pub(super) struct Sandbox {
    pub events: UnboundedReceiver<Event>,
    log: Arc<Mutex<Log>>,
    _stop: DropGuard,
}

impl Sandbox {
    pub(super) fn start(code: String) -> Result<Self> {
        let (stop, log, (sender, events)) = (CancellationToken::new(), Arc::<Mutex<Log>>::default(), unbounded());
        let (is_stopped, printed, steps) = (stop.clone(), Arc::clone(&log), sender.clone());
        let run_step = move |action: String| {
            let (reply, answer) = mpsc::channel();
            steps.unbounded_send(Event::Step(action, reply)).ok()?;
            answer.recv().ok()
        };
        let print = move |line: String| {
            let mut log = printed.lock().unwrap_or_else(PoisonError::into_inner);
            // A line is kept whole, since a secret that is cut in two could not be masked.
            if log.chars < MAX_LOG_CHARS {
                log.chars += line.len() + 1;
                log.lines.push(line);
            } else {
                log.left_out += 1;
            }
        };
        let thread =
            thread::Builder::new().name("script".to_owned()).stack_size(4 * MAX_STACK_BYTES).spawn(move || {
                let ended = run(&code, &is_stopped, run_step, print)
                    .and_then(|json| serde_json::from_str(&json).map_err(|it| it.to_string()));
                let _ = sender.unbounded_send(Event::Ended(
                    ended.unwrap_or_else(|message| Ending::Thrown { message, stack: String::new() }),
                ));
            });
        thread.map_err(|error| Error::new(Code::Internal, format!("cannot start the script: {error}")))?;
        Ok(Self { events, log, _stop: stop.drop_guard() })
    }

    /// Stops the code, and returns what it printed.
    pub(super) fn into_log(self) -> Vec<String> {
        let mut log = std::mem::take(&mut *self.log.lock().unwrap_or_else(PoisonError::into_inner));
        log.lines.extend((log.left_out > 0).then(|| format!("… [{} more lines]", log.left_out)));
        log.lines
    }
}

fn run(
    code: &str,
    stop: &CancellationToken,
    run_step: impl Fn(String) -> Option<String> + 'static,
    print: impl Fn(String) + 'static,
) -> Result<String, String> {
    let runtime = Runtime::new().map_err(|error| error.to_string())?;
    runtime.set_memory_limit(MAX_MEMORY_BYTES);
    runtime.set_max_stack_size(MAX_STACK_BYTES);
    let is_stopped = stop.clone();
    runtime.set_interrupt_handler(Some(Box::new(move || is_stopped.is_cancelled())));
    Context::full(&runtime).map_err(|error| error.to_string())?.with(|context| {
        let run_step = move |context: Ctx<'_>, action| {
            run_step(action).ok_or_else(|| Exception::throw_message(&context, "the script was stopped"))
        };
        let start = || -> rquickjs::Result<Promise<'_>> {
            let (run_step, print) = (Function::new(context.clone(), run_step)?, Function::new(context.clone(), print)?);
            context.eval::<Function<'_>, _>(SET_UP)?.call((code, run_step, print))
        };
        let ending = start().catch(&context).map_err(|error| error.to_string())?;
        match ending.finish() {
            Err(rquickjs::Error::WouldBlock) => {
                Err("the script waits for a promise that nothing will settle".to_owned())
            }
            ended => ended.catch(&context).map_err(|error| error.to_string()),
        }
    })
}

/// The error for what the code threw.
pub(super) fn thrown(message: &str, stack: &str, lines: usize) -> Error {
    // An engine that has no memory left for an error throws null.
    if message.contains("out of memory")
        || message.ends_with("null") && stack.is_empty()
        || message.contains("string too long")
    {
        return Error::new(Code::LimitExceeded, "the script needs over 64 MiB of memory")
            .hint("keep less at a time, or save to a path");
    } else if message.contains("call stack size") || message.contains("stack overflow") {
        return Error::new(Code::LimitExceeded, "the script's calls are nested too deeply")
            .hint("end the recursion, or use a loop");
    }
    let line =
        stack.split("<input>:").nth(1).and_then(|place| place.split([':', ')', '\n']).next()?.parse::<usize>().ok());
    let place = line
        .and_then(|line| line.checked_sub(HEADER_LINES))
        .map(|line| format!(" (line {})", line.min(lines)))
        .unwrap_or_default();
    let error = Error::new(Code::ScriptError, format!("{message}{place}"));
    if message.starts_with("ReferenceError") {
        return error.hint(
            "the script has only browse and console; use the action evaluate for the page, and wait for a pause",
        );
    }
    error
}
