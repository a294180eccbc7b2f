//! The script's side of a call: a thread with a fresh QuickJS runtime.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;
use std::thread;

use rquickjs::convert::Coerced;
use rquickjs::loader::{BuiltinLoader, BuiltinResolver};
use rquickjs::promise::MaybePromise;
use rquickjs::{Context, Ctx, Error, Exception, Function, Module, Object, Runtime, Value};
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, oneshot};

use super::Request;
use crate::limits::{ERROR_CHARS_MAX, MEMORY_MIB_MAX, OUTPUT_KIB_MAX, STACK_BYTES_MAX};
use crate::{Fault, MAIN, Plugin};

/// Defines `daybook` and `console` in terms of the one native function.
const PRELUDE: &str = include_str!("prelude.js");
/// Well above the script's limit, since native code that the script calls shares the stack.
const THREAD_STACK_BYTES: usize = 8 * STACK_BYTES_MAX;
const STACK_LINES_MAX: usize = 3;

#[derive(Serialize, Deserialize)]
pub(super) enum Job {
    Check,
    Call { function: String, input: String },
}

pub(super) enum Report {
    Asks(Request, oneshot::Sender<Result<serde_json::Value, String>>),
    Ended(Result<String, Fault>),
}

pub(super) type Reporter = mpsc::UnboundedSender<Report>;
pub(super) type Reports = mpsc::UnboundedReceiver<Report>;

/// The script is interrupted once the receiver is dropped. Nobody waits for that, because QuickJS notices
/// only between operations, and one operation can be slow.
pub(super) fn start(plugin: Plugin, job: Job) -> Result<Reports, Fault> {
    let (reporter, reports) = mpsc::unbounded_channel();
    let thread = thread::Builder::new().name("plugin".into()).stack_size(THREAD_STACK_BYTES);
    let spawned = thread.spawn(move || drop(reporter.send(Report::Ended(run(&plugin, job, &reporter)))));
    spawned.map(|_| reports).map_err(|error| Fault::Engine(error.to_string()))
}

fn run(plugin: &Plugin, job: Job, reporter: &Reporter) -> Result<String, Fault> {
    let failed = |error: Error| Fault::Engine(error.to_string());
    let runtime = Runtime::new().map_err(failed)?;
    runtime.set_memory_limit(MEMORY_MIB_MAX << 20);
    runtime.set_max_stack_size(STACK_BYTES_MAX);
    let watched = reporter.clone();
    runtime.set_interrupt_handler(Some(Box::new(move || watched.is_closed())));
    let (mut resolver, mut loader) = (BuiltinResolver::default(), BuiltinLoader::default());
    for (path, source) in plugin.files().iter().filter(|(path, _)| path.ends_with(".js")) {
        resolver.add_module(path);
        loader.add_module(path, source.as_str());
    }
    runtime.set_loader(resolver, loader);
    let unhandled = track_rejections(&runtime);

    let output = Context::full(&runtime).map_err(failed)?.with(|context| {
        let ran = perform(&context, plugin, job, reporter);
        ran.unwrap_or_else(|error| Err(fault_of(&context, error)))
    })?;
    // Work that nobody awaited must not fail in silence.
    unhandled.take().into_values().next().map_or(Ok(output), Err)
}

fn perform(
    context: &Ctx,
    plugin: &Plugin,
    job: Job,
    reporter: &Reporter,
) -> rquickjs::Result<Result<String, Fault>> {
    let is_loaded = Rc::new(Cell::new(false));
    let (reporter, may_ask) = (reporter.clone(), is_loaded.clone());
    let ask = Function::new(context.clone(), move |context: Ctx, request: String| {
        ask(&reporter, &request, may_ask.get()).map_err(|cause| Exception::throw_message(&context, &cause))
    })?;
    context.eval::<Function, _>(PRELUDE)?.call::<_, ()>((ask,))?;
    let (module, loading) = Module::declare(context.clone(), MAIN, plugin.files()[MAIN].as_str())?.eval()?;
    loading.finish::<()>()?;
    let exports = module.namespace()?;
    let exported = |name: &str| exports.get::<_, Function>(name).map_err(|_| Fault::NotExported(name.into()));

    let Job::Call { function, input } = job else {
        let found =
            plugin.manifest().entries().try_for_each(|(_, entry)| exported(&entry.function).map(drop));
        return Ok(found.map(|()| String::new()));
    };
    is_loaded.set(true);
    let returned: Value = match exported(&function) {
        Ok(function) => function.call::<_, MaybePromise>((input,))?.finish()?,
        Err(fault) => return Ok(Err(fault)),
    };
    if let Err(error) = context.drain_jobs() {
        return Err(context.throw(error.into_value(context)?));
    }
    text_of(context, returned)
}

fn ask(reporter: &Reporter, request: &str, is_loaded: bool) -> Result<String, String> {
    let request = serde_json::from_str(request).map_err(|error| error.to_string())?;
    if !is_loaded && !matches!(request, Request::Log { .. }) {
        return Err(
            "daybook cannot be used while the code loads. Call it inside an exported function.".into()
        );
    }
    let (reply, answer) = oneshot::channel();
    // If the call is over, `reply` is dropped with the report, and the wait below ends at once.
    drop(reporter.send(Report::Asks(request, reply)));
    Ok(answer.blocking_recv().map_err(|_| "The plugin was stopped.")??.to_string())
}

fn text_of<'js>(context: &Ctx<'js>, returned: Value<'js>) -> rquickjs::Result<Result<String, Fault>> {
    if returned.is_undefined() || returned.is_null() {
        return Ok(Ok(String::new()));
    }
    if !returned.is_string() {
        let kind = if returned.is_number() { "number" } else { returned.type_name() };
        return Ok(Err(Fault::NotText(kind.into())));
    }
    // Slicing can leave half of a surrogate pair, which Rust's text cannot hold.
    let text: String = context.eval::<Function, _>("text => text.toWellFormed()")?.call((returned,))?;
    Ok(if text.len() > OUTPUT_KIB_MAX << 10 { Err(Fault::OutputLimit) } else { Ok(text) })
}

/// The rejected promises that nothing has handled so far.
fn track_rejections(runtime: &Runtime) -> Rc<RefCell<BTreeMap<u64, Fault>>> {
    /// These are outside the script's memory limit, and one is enough to report.
    const KEPT_MAX: usize = 100;
    let unhandled = Rc::new(RefCell::new(BTreeMap::new()));
    let (kept, hasher) = (unhandled.clone(), RandomState::new());
    runtime.set_host_promise_rejection_tracker(Some(Box::new(move |_, promise, reason, is_handled| {
        let key = hasher.hash_one(&promise);
        if is_handled {
            kept.borrow_mut().remove(&key);
        } else if kept.borrow().len() < KEPT_MAX {
            let fault = thrown(reason);
            kept.borrow_mut().insert(key, fault);
        }
    })));
    unhandled
}

fn fault_of(context: &Ctx, error: Error) -> Fault {
    match error {
        Error::Exception => thrown(context.catch()),
        Error::WouldBlock => Fault::NeverSettles,
        Error::Allocation => Fault::MemoryLimit,
        other => Fault::Engine(other.to_string()),
    }
}

fn thrown(value: Value) -> Fault {
    if value.is_null() {
        return Fault::ThrewNull;
    }
    let summary = value.get::<Coerced<String>>().map_or_else(|_| "an error".into(), |text| text.0);
    match summary.as_str() {
        "InternalError: out of memory" | "InternalError: out of memory in regexp execution" => {
            Fault::MemoryLimit
        }
        "RangeError: Maximum call stack size exceeded" => Fault::StackLimit,
        _ => {
            let stack = value.as_object().and_then(|error: &Object| error.get::<_, String>("stack").ok());
            let own_frames =
                stack.iter().flat_map(|stack| stack.lines()).filter(|line| line.contains(".js:"));
            let frames: String = own_frames.take(STACK_LINES_MAX).flat_map(|line| ["\n", line]).collect();
            Fault::Threw(summary.chars().chain(frames.chars()).take(ERROR_CHARS_MAX).collect())
        }
    }
}
