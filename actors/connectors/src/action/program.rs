//! Running an action's program, without a shell.

use daybook_model::action::Ending;
use daybook_network::Body;
use secrecy::ExposeSecret;

use super::{Call, Finished, OUTPUT_BYTES_MAX, TIME_MAX};
use crate::Failure;
use crate::terminal::{Exit, Printed, Program};

pub(super) async fn run(
    call: &Call<'_>,
    path: &str,
    arguments: &[String],
    stop: impl Future<Output = ()>,
) -> Result<Finished, Failure> {
    let mut program = Program::new(path, arguments.to_vec(), call.folder);
    program.environment.retain(|name, _| !(call.is_withheld)(name));
    let secret = call.secret.as_ref().map(|secret| secret.expose_secret().to_owned());
    program.environment.extend(secret.map(|secret| (call.action.secret_name.clone(), secret)));
    let started = program.start_fed(call.payload.to_owned());
    let (process, mut printed) = started
        .map_err(|error| Failure::NothingHappened(format!("{path} could not be started: {error}.")))?;

    let (mut output, mut errors) = (Body::default(), Body::default());
    // Reads on past the limit, so that the program is never held up.
    let exited = async {
        while let Some(chunk) = printed.next().await {
            match chunk {
                Printed::Out(text) => output.extend(text.as_bytes(), OUTPUT_BYTES_MAX),
                Printed::Error(text) => errors.extend(text.as_bytes(), OUTPUT_BYTES_MAX),
            }
        }
        process.exited().await
    };
    let waited = tokio::select! {
        biased;
        exit = exited => Ok(exit),
        () = stop => Err("It was stopped before it had finished.".to_owned()),
        () = tokio::time::sleep(TIME_MAX) => Err(format!("It was stopped after {} seconds.", TIME_MAX.as_secs())),
    };
    match waited {
        Ok(Exit::Code(code)) => {
            let errors = if code == 0 { String::new() } else { call.shown(&errors) };
            Ok(Finished { ending: Ending::Exited { code }, output: call.shown(&output) + &errors })
        }
        Ok(Exit::Killed) => Err(Failure::Unknown("It was ended by a signal.".into())),
        Err(cause) => {
            process.end(std::future::pending()).await;
            Err(Failure::Unknown(cause))
        }
    }
}
