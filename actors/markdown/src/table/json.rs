//! A table as the tools send and receive it.

use serde::{Deserialize, Serialize};

use super::Table;
use super::cell::{Cell, Run, Styles, is_allowed_link};
use crate::Refusal;
use crate::lines::{BLANKS, BREAKS};

/// A read gives `headers` and `rows`, and `rich` too when a cell is formatted. An edit sends either form or both.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TableJson {
    headers: Option<Vec<String>>,
    rows: Option<Vec<Vec<String>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rich: Option<RichJson>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RichJson {
    headers: Vec<CellJson>,
    rows: Vec<Vec<CellJson>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(
    expecting = "a rich cell is a string or {content: [...]}, whose nodes are {type: \"text\", text, styles?: {bold, italic, strike, code}} or {type: \"link\", href, content}"
)]
enum CellJson {
    Plain(String),
    Formatted { content: Vec<NodeJson> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", deny_unknown_fields)]
enum NodeJson {
    Text {
        text: String,
        #[serde(default)]
        styles: StylesJson,
    },
    Link {
        href: String,
        content: LabelJson,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum LabelJson {
    Plain(String),
    Formatted(Vec<NodeJson>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StylesJson {
    #[serde(skip_serializing_if = "Option::is_none")]
    bold: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    italic: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    strike: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<bool>,
}

impl From<&Table> for TableJson {
    fn from(table: &Table) -> Self {
        let plain = |row: &Vec<Cell>| row.iter().map(Cell::text).collect();
        let rich = |row: &Vec<Cell>| row.iter().map(CellJson::from).collect();
        Self {
            headers: Some(plain(&table.headers)),
            rows: Some(table.rows.iter().map(plain).collect()),
            rich: table.is_rich().then(|| RichJson {
                headers: rich(&table.headers),
                rows: table.rows.iter().map(rich).collect(),
            }),
        }
    }
}

impl TableJson {
    pub(crate) fn has_rich_form(&self) -> bool {
        self.rich.is_some()
    }

    pub(crate) fn to_table(&self) -> Result<Table, Refusal> {
        let table = match (&self.rich, &self.headers, &self.rows) {
            (Some(rich), ..) => {
                let cells =
                    |row: &Vec<CellJson>| row.iter().map(CellJson::to_cell).collect::<Result<Vec<_>, _>>();
                Table {
                    headers: cells(&rich.headers)?,
                    rows: rich.rows.iter().map(cells).collect::<Result<_, _>>()?,
                }
            }
            (None, Some(headers), Some(rows)) => {
                let cells = |row: &Vec<String>| row.iter().map(|text| Cell::plain(text)).collect();
                Table { headers: cells(headers), rows: rows.iter().map(cells).collect() }
            }
            _ => return Err(invalid("send both `headers` and `rows`, or `rich`.")),
        };
        let agree = |texts: &Vec<String>, cells: &Vec<Cell>| {
            texts.len() == cells.len()
                && texts
                    .iter()
                    .zip(cells)
                    .all(|(text, cell)| text.trim_matches(BLANKS) == cell.text().trim_matches(BLANKS))
        };
        let rows_agree = |rows: &Vec<Vec<String>>| {
            rows.len() == table.rows.len()
                && rows.iter().zip(&table.rows).all(|(texts, cells)| agree(texts, cells))
        };
        if !(self.headers.as_ref().is_none_or(|headers| agree(headers, &table.headers))
            && self.rows.as_ref().is_none_or(rows_agree))
        {
            return Err(invalid(
                "`headers` and `rows` disagree with the text of `rich`. Send `rich` alone, or make them agree.",
            ));
        }
        let width = table.headers.len();
        if width == 0 {
            return Err(invalid("it needs at least one header."));
        }
        if let Some((index, row)) = table.rows.iter().enumerate().find(|(_, row)| row.len() != width) {
            return Err(invalid(format!(
                "row {} has {} cells, but there are {width} headers.",
                index + 1,
                row.len()
            )));
        }
        if table.cells().flat_map(Cell::runs).any(|run| run.text.contains(BREAKS)) {
            return Err(invalid("a cell is one line. Write <br> for a line break."));
        }
        Ok(table)
    }
}

impl From<&Cell> for CellJson {
    fn from(cell: &Cell) -> Self {
        if cell.is_plain() {
            return Self::Plain(cell.text());
        }
        let text = |run: &Run| {
            let Styles { bold, italic, strike, code } = run.styles;
            let [bold, italic, strike, code] =
                [bold, italic, strike, code].map(|is_set| is_set.then_some(true));
            NodeJson::Text { text: run.text.clone(), styles: StylesJson { bold, italic, strike, code } }
        };
        let nodes = |runs: &[Run]| match (runs[0].href.clone(), runs) {
            (None, _) => runs.iter().map(text).collect(),
            (Some(href), [run]) if run.styles == Styles::default() => {
                vec![NodeJson::Link { href, content: LabelJson::Plain(run.text.clone()) }]
            }
            (Some(href), _) => {
                vec![NodeJson::Link { href, content: LabelJson::Formatted(runs.iter().map(text).collect()) }]
            }
        };
        Self::Formatted {
            content: cell.runs().chunk_by(|one, other| one.href == other.href).flat_map(nodes).collect(),
        }
    }
}

impl CellJson {
    fn to_cell(&self) -> Result<Cell, Refusal> {
        let mut runs = Vec::new();
        match self {
            Self::Plain(text) => return Ok(Cell::plain(text)),
            Self::Formatted { content } => {
                content.iter().try_for_each(|node| node.add_to(&mut runs, None))?
            }
        }
        Ok(Cell::new(runs))
    }
}

impl NodeJson {
    fn add_to(&self, runs: &mut Vec<Run>, link: Option<&String>) -> Result<(), Refusal> {
        match self {
            Self::Text { text, styles } => {
                let flags = [styles.bold, styles.italic, styles.strike, styles.code];
                if flags.contains(&Some(false)) {
                    return Err(invalid("a style is either true or left out."));
                }
                let [bold, italic, strike, code] = flags.map(|flag| flag.is_some());
                let run = Run {
                    text: text.clone(),
                    styles: Styles { bold, italic, strike, code },
                    href: link.cloned(),
                };
                if !run.has_firm_edges() {
                    return Err(invalid(
                        "styled text cannot be empty, or start or end with a space. Put such spaces in an unstyled text node.",
                    ));
                }
                runs.push(run);
            }
            Self::Link { .. } if link.is_some() => return Err(invalid("a link cannot hold another link.")),
            Self::Link { href, .. } if !is_allowed_link(href) => {
                return Err(invalid("an `href` starts with http:, https: or mailto:."));
            }
            Self::Link { href, content } => {
                let first = runs.len();
                match content {
                    LabelJson::Plain(text) => runs.push(Run {
                        text: text.clone(),
                        styles: Styles::default(),
                        href: Some(href.clone()),
                    }),
                    LabelJson::Formatted(nodes) => {
                        nodes.iter().try_for_each(|node| node.add_to(runs, Some(href)))?
                    }
                }
                if runs[first..].iter().all(|run| run.text.is_empty()) {
                    return Err(invalid("a link needs text in `content`."));
                }
            }
        }
        Ok(())
    }
}

fn invalid(problem: impl Into<String>) -> Refusal {
    Refusal::Table(problem.into())
}
