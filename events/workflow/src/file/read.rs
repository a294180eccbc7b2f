//! Reading a workflow file, with the place of each mistake.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{BadFile, Mistake};
use crate::limits::{FILE_BYTES_MAX, NAME_CHARACTERS_MAX, STEPS_MAX};
use crate::{AiAccess, Availability, Config, Field, Flaw, Point, Step, StepId, StepKind, Workflow};

/// Far beyond any canvas, and far from overflowing.
const COORDINATE_MAX: i32 = 1_000_000;

/// Refuses mistakes. What is merely unfinished, such as an empty field, is left to the preflight report.
pub fn import(text: &str) -> Result<Workflow, BadFile> {
    if text.len() > FILE_BYTES_MAX {
        let message = format!("A workflow file can be at most {} MiB.", FILE_BYTES_MAX >> 20);
        return Err(BadFile(vec![Mistake { line: 1, step: None, message }]));
    }
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let newlines = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let mut reader = Reader { newlines, mistakes: Vec::new() };
    let workflow = match DeTable::parse(&text) {
        Ok(table) => reader.workflow(table.get_ref()),
        Err(error) => {
            let offset = error.span().map_or(0, |span| span.start);
            reader.refuse(offset, None, format!("This is not valid TOML: {}.", error.message()));
            Workflow::default()
        }
    };
    reader.mistakes.sort_by_key(|mistake| mistake.line);
    if reader.mistakes.is_empty() { Ok(workflow) } else { Err(BadFile(reader.mistakes)) }
}

struct Reader {
    newlines: Vec<usize>,
    mistakes: Vec<Mistake>,
}

/// One `key = value`, with the key in lower case.
struct Entry<'a> {
    key: String,
    offset: usize,
    value: &'a DeValue<'a>,
}

/// A step with where it and its fields stand in the file.
struct Placed<'a> {
    step: Step,
    offset: usize,
    entries: Vec<Entry<'a>>,
}

impl Reader {
    fn workflow(&mut self, table: &DeTable<'_>) -> Workflow {
        let (mut name, mut placed) = ("", Vec::new());
        for Entry { key, offset, value } in self.entries(table) {
            match (key.as_str(), value) {
                ("name", DeValue::String(text)) => name = text.trim(),
                ("name", _) => self.refuse(offset, None, "`name` must be text in quotes."),
                ("step", DeValue::Array(steps)) if steps.len() > STEPS_MAX => {
                    self.refuse(steps[STEPS_MAX].span().start, None, Flaw::TooManySteps);
                }
                ("step", DeValue::Array(steps)) => {
                    placed.extend(steps.iter().filter_map(|step| self.step(step)))
                }
                ("step", _) => self.refuse(offset, None, "Begin each step with [[step]]."),
                _ => self.refuse(offset, None, format!("Unknown field `{key}`. A workflow has: name, step.")),
            }
        }
        let mut workflow = Workflow::new(name, placed.iter().map(|placed| placed.step.clone()).collect());
        // A step that could not be read would make the rest of the graph look wrong too.
        if self.mistakes.is_empty() {
            self.check(&workflow, &placed);
        }
        for step in workflow.steps.iter_mut().filter(|step| step.kind() == StepKind::FinalReview) {
            step.after.clear();
        }
        if placed.iter().any(|placed| find(&placed.entries, "position").is_none()) {
            workflow.tidy();
        }
        workflow
    }

    fn check(&mut self, workflow: &Workflow, placed: &[Placed<'_>]) {
        if workflow.name.is_empty() {
            self.refuse(0, None, "The workflow needs a name, such as name = \"Daily plan\".");
        }
        let problems = workflow.preflight(&Availability::default()).problems;
        for problem in problems.into_iter().filter(|problem| !problem.flaw.is_unfinished()) {
            let step = placed.iter().rfind(|placed| Some(&placed.step.id) == problem.step.as_ref());
            let entry = step.zip(problem.field).and_then(|(step, field)| find(&step.entries, field.key()));
            let offset = entry.map(|entry| entry.offset).or(step.map(|step| step.offset));
            self.refuse(offset.unwrap_or(0), problem.step.as_ref(), problem.flaw);
        }
    }

    fn step<'a>(&mut self, value: &'a Spanned<DeValue<'a>>) -> Option<Placed<'a>> {
        let offset = value.span().start;
        let entries = value.get_ref().as_table().map(|table| self.entries(table)).unwrap_or_default();
        let text_of = |key| find(&entries, key).and_then(|entry| entry.value.as_str());
        let id = text_of("id").map(StepId::new);
        let Some(id) = id.filter(|id| (1..=NAME_CHARACTERS_MAX).contains(&id.as_str().chars().count()))
        else {
            self.refuse(offset, None, "This step needs a short `id`, such as id = \"plan\".");
            return None;
        };
        let kind = match one_of("kind", text_of("kind").unwrap_or_default(), &StepKind::ALL, StepKind::id) {
            Ok(kind) => kind,
            Err(message) => {
                self.refuse(find(&entries, "kind").map_or(offset, |entry| entry.offset), Some(&id), message);
                return None;
            }
        };
        let mut step = Step::new(id, Config::empty(kind));
        if let Config::Action(action) = &mut step.config {
            action.permitted = true;
        }
        for entry in entries.iter().filter(|entry| !matches!(entry.key.as_str(), "id" | "kind")) {
            if let Err(message) = set(&mut step, entry) {
                self.refuse(entry.offset, Some(&step.id), message);
            }
        }
        Some(Placed { step, offset, entries })
    }

    fn entries<'a>(&mut self, table: &'a DeTable<'a>) -> Vec<Entry<'a>> {
        let entry = |(key, value): (&Spanned<std::borrow::Cow<'_, str>>, &'a Spanned<DeValue<'a>>)| Entry {
            key: key.get_ref().trim().to_lowercase(),
            offset: key.span().start,
            value: value.get_ref(),
        };
        let mut entries: Vec<_> = table.iter().map(entry).collect();
        entries.sort_by(|one, other| (&one.key, one.offset).cmp(&(&other.key, other.offset)));
        for pair in entries.windows(2).filter(|pair| pair[0].key == pair[1].key) {
            self.refuse(pair[1].offset, None, format!("`{}` is spelt in two ways. Keep one.", pair[1].key));
        }
        entries
    }

    fn refuse(&mut self, offset: usize, step: Option<&StepId>, message: impl ToString) {
        let line = self.newlines.partition_point(|&newline| newline < offset) + 1;
        self.mistakes.push(Mistake { line, step: step.cloned(), message: message.to_string() });
    }
}

fn set(step: &mut Step, Entry { key, value, .. }: &Entry<'_>) -> Result<(), String> {
    let wanted = |what: &str| format!("`{key}` must be {what}.");
    if key == "position" {
        step.position = point(value).ok_or_else(|| wanted("two whole numbers, such as [260, 0]"))?;
        return Ok(());
    }
    let fields = || [Field::Name, Field::After].iter().chain(Field::of(step.kind()));
    let field = *fields().find(|field| field.key() == key).ok_or_else(|| {
        let known: Vec<_> = fields().map(|field| field.key()).collect();
        format!("Unknown field `{key}`. This kind of step has: {}.", known.join(", "))
    })?;
    let text = value.as_str().map(str::trim).ok_or_else(|| wanted("text in quotes"));
    match (&mut step.config, field) {
        (_, Field::After) => {
            let ids = |ids: &[Spanned<DeValue<'_>>]| {
                ids.iter().map(|id| id.get_ref().as_str().map(StepId::new)).collect()
            };
            let after: Option<Vec<_>> = value.as_array().and_then(|array| ids(array));
            step.after = after.ok_or_else(|| wanted("a list of step IDs, such as [\"goal\"]"))?;
            step.after.sort();
            step.after.dedup();
        }
        (Config::Ai(ai), Field::Route) => {
            ai.route = text?.parse().map_err(|error| format!("`with` has an {error}."))?
        }
        (Config::Ai(ai), Field::Access) => ai.access = one_of(key, text?, &AiAccess::ALL, AiAccess::id)?,
        (Config::Action(action), Field::Permitted) => {
            action.permitted = value.as_bool().ok_or_else(|| wanted("true or false"))?;
        }
        _ => *step.text_mut(field).expect("every other field is text") = text?.to_owned(),
    }
    Ok(())
}

fn point(value: &DeValue<'_>) -> Option<Point> {
    let coordinate = |value: &Spanned<DeValue<'_>>| {
        let number = value.get_ref().as_integer()?;
        let number = i32::from_str_radix(number.as_str(), number.radix()).ok()?;
        Some(number.clamp(-COORDINATE_MAX, COORDINATE_MAX))
    };
    match &value.as_array()?[..] {
        [x, y] => Some(Point { x: coordinate(x)?, y: coordinate(y)? }),
        _ => None,
    }
}

fn one_of<T: Copy>(key: &str, text: &str, all: &[T], id: fn(T) -> &'static str) -> Result<T, String> {
    all.iter().copied().find(|&choice| id(choice).eq_ignore_ascii_case(text.trim())).ok_or_else(|| {
        let known: Vec<_> = all.iter().copied().map(id).collect();
        format!("`{key}` is “{text}”, but must be one of: {}.", known.join(", "))
    })
}

fn find<'a, 'b>(entries: &'a [Entry<'b>], key: &str) -> Option<&'a Entry<'b>> {
    entries.iter().find(|entry| entry.key == key)
}
