//! Keeps collected rows on disk, and writes them out. The columns are known only at the end, since a late card may
//! have a part that no earlier one had.

use std::{
    borrow::Cow,
    collections::HashMap,
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Seek, SeekFrom, Write},
    path::PathBuf,
};

use super::TextFile;
use crate::types::{Code, Error, Record, Result, Table};

pub(crate) const EXTENSIONS: [&str; 3] = ["csv", "json", "jsonl"];

/// One cell: the key of its column, its text and its link.
pub(crate) type StoredCell = (u64, String, Option<String>);

/// A column of the output.
#[derive(Clone)]
pub(crate) struct Column {
    pub key: u64,
    pub name: String,
    /// It has the cells' links, and not their texts.
    pub is_link: bool,
}

/// Rows in a file without a name, one on each line.
pub(crate) struct RowSpool(BufWriter<File>);

fn failed(error: impl std::fmt::Display) -> Error {
    Error::new(Code::FileError, format!("cannot write the rows: {error}")).hint("ask the user to check the disk")
}

impl RowSpool {
    pub(crate) fn new() -> Result<Self> {
        Ok(Self(BufWriter::new(tempfile::tempfile().map_err(failed)?)))
    }

    pub(crate) fn push(&mut self, cells: &[StoredCell]) -> Result<()> {
        serde_json::to_writer(&mut self.0, cells).map_err(failed)?;
        self.0.write_all(b"\n").map_err(failed)
    }

    /// Calls `take` with each row from byte `from` on, until it declines one. Returns where that row starts.
    fn read(
        &mut self,
        from: u64,
        columns: &[Column],
        mut take: impl FnMut(Vec<String>) -> io::Result<bool>,
    ) -> io::Result<Option<u64>> {
        self.0.flush()?;
        let mut file = self.0.get_ref();
        let mut at = file.seek(SeekFrom::Start(from))?;
        for line in BufReader::new(file).lines() {
            let line = line?;
            let cells: Vec<StoredCell> = serde_json::from_str(&line)?;
            let cells: HashMap<_, _> = cells.iter().map(|cell| (cell.0, cell)).collect();
            let text = |column: &Column| {
                let (_, text, link) = cells.get(&column.key)?;
                if column.is_link { link.clone() } else { Some(text.clone()) }
            };
            if !take(columns.iter().map(|column| text(column).unwrap_or_default()).collect())? {
                return Ok(Some(at));
            }
            at += line.len() as u64 + 1;
        }
        Ok(None)
    }

    /// The rows from byte `from` on that fit the limits, of which there is at least one, and where the next one starts.
    pub(crate) fn page(
        &mut self,
        from: u64,
        columns: &[Column],
        max_rows: usize,
        max_bytes: usize,
    ) -> Result<(Table, Option<u64>)> {
        let mut table = Table { columns: names(columns), rows: Vec::new() };
        let mut bytes = 0;
        let next = self.read(from, columns, |row| {
            bytes += row.iter().map(|text| text.len() + " | ".len()).sum::<usize>();
            let fits = table.rows.is_empty() || (bytes <= max_bytes && table.rows.len() < max_rows);
            table.rows.extend(fits.then_some(row));
            Ok(fits)
        });
        Ok((table, next.map_err(failed)?))
    }

    pub(crate) fn save(&mut self, file: TextFile, columns: &[Column]) -> Result<PathBuf> {
        let (extension, names) = (file.extension().unwrap_or("csv").to_owned(), names(columns));
        let saved = file.write_with("rows.csv", |part| {
            let mut out = BufWriter::new(part.file());
            let written = match &*extension {
                "csv" => self.write_csv(&mut out, columns, &names),
                "json" => self.write_json(&mut out, columns, &names, ["[\n", ",\n", "\n]\n", "[]\n"]),
                _ => self.write_json(&mut out, columns, &names, ["", "\n", "\n", ""]),
            };
            written.and_then(|()| out.flush()).map_err(failed)
        });
        Ok(saved?.path)
    }

    fn write_csv(&mut self, out: impl Write, columns: &[Column], names: &[String]) -> io::Result<()> {
        let mut csv = csv::Writer::from_writer(out);
        let mut write = |row: &[String]| csv.write_record(row.iter().map(|text| as_text(text).into_owned()));
        if !names.is_empty() {
            write(names)?;
        }
        self.read(0, columns, |row| Ok(write(&row).map(|()| true)?))?;
        csv.flush()
    }

    fn write_json(
        &mut self,
        mut out: impl Write,
        columns: &[Column],
        names: &[String],
        [start, between, end, empty]: [&str; 4],
    ) -> io::Result<()> {
        let mut is_empty = true;
        self.read(0, columns, |row| {
            out.write_all(if std::mem::take(&mut is_empty) { start } else { between }.as_bytes())?;
            serde_json::to_writer(&mut out, &Record(names, &row))?;
            Ok(true)
        })?;
        out.write_all(if is_empty { empty } else { end }.as_bytes())
    }
}

fn names(columns: &[Column]) -> Vec<String> {
    columns.iter().map(|column| column.name.clone()).collect()
}

/// Puts an apostrophe before a text that a spreadsheet would run as a formula. A signed amount is left as it is.
fn as_text(text: &str) -> Cow<'_, str> {
    let is_amount = |rest: &str| rest.chars().all(|sign| sign.is_ascii_digit() || ".,%$€£¥".contains(sign));
    let is_formula = match text.strip_prefix(['+', '-']) {
        Some(rest) => !is_amount(rest),
        None => text.starts_with(['=', '@', '＝', '＋', '－', '＠']),
    };
    if is_formula { format!("'{text}").into() } else { text.into() }
}
