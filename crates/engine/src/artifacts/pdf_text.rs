//! Puts the glyphs of a PDF together into lines.

use std::time::Instant;

use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, Paint, SoftMask, TransformExt,
    font::{Glyph, GlyphRun},
    hayro_cmap::BfString,
    hayro_syntax::{LoadPdfError, Pdf},
    interpret_page,
    kurbo::{BezPath, Point, Rect, Shape, Vec2},
};

use crate::types::{Code, Error, Result};

/// A glyph's own coordinates have this many units to the font's size.
const UNITS_PER_EM: f64 = 1000.0;
// Gaps between glyphs, as shares of the font's size.
const WORD_GAP: f64 = 0.15;
const COLUMN_GAP: f64 = 1.5;
const LINE_GAP: f64 = 0.6;
const PARAGRAPH_GAP: f64 = 1.9;
/// With more shapes than this on a page, any text is taken to have one behind it.
const MAX_BACKDROPS: usize = 2000;

/// The text of each page, in the order in which it is drawn. That is the order of reading in nearly every file.
pub(crate) fn pages(bytes: Vec<u8>, deadline: Instant) -> Result<Vec<String>> {
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(_) => Error::new(Code::Unsupported, "the PDF needs a password").hint("download it"),
        LoadPdfError::Invalid => Error::new(Code::Unsupported, "the PDF is damaged, or its address gives it only once")
            .hint("use screenshot"),
    })?;
    let cache = InterpreterCache::new();
    let read = pdf.pages().iter().map(|page| {
        if Instant::now() >= deadline {
            return Err(Error::new(Code::Timeout, "the PDF was not read in time").hint("raise timeoutMs"));
        }
        let (width, height) = page.render_dimensions();
        let area = Rect::new(0.0, 0.0, width.into(), height.into());
        let placement = page.initial_transform(true).to_kurbo();
        let context = || Context::new(placement, area, &cache, pdf.xref(), InterpreterSettings::default());
        let mut sheet = Sheet { area, ..Sheet::default() };
        interpret_page(page, &mut context(), &mut sheet);
        // Some programs draw a scan after its words. The second pass knows where the scan is.
        if sheet.lines.is_empty() && !sheet.backdrops.is_empty() {
            interpret_page(page, &mut context(), &mut sheet);
        }
        Ok(write(&sheet.lines))
    });
    let pages = read.collect::<Result<Vec<_>>>()?;
    let letters = || pages.iter().flat_map(|page| page.chars()).filter(|letter| !letter.is_whitespace());
    if letters().filter(|letter| *letter == char::REPLACEMENT_CHARACTER).count() * 2 > letters().count() {
        return Err(Error::new(
            Code::Unsupported,
            "the PDF is damaged, or its fonts do not say which letters they draw",
        )
        .hint("use screenshot"));
    }
    Ok(pages)
}

/// Words with no wide gap between them.
struct Cell {
    text: String,
    left: f64,
    right: f64,
}

struct Line {
    starts_paragraph: bool,
    cells: Vec<Cell>,
}

fn write(lines: &[Line]) -> String {
    let mut text = String::new();
    for rows in lines.chunk_by(|one, next| one.cells.len() > 1 && next.cells.len() > 1) {
        // The first of the fullest rows, which is usually the header, says where the columns are.
        let columns = rows.iter().rev().max_by_key(|row| row.cells.len()).map_or(&[][..], |row| &row.cells);
        for (at, row) in rows.iter().enumerate() {
            text.push_str(if at == 0 && row.starts_paragraph { "\n\n" } else { "\n" });
            text.push_str(&in_columns(&row.cells, columns).join(" | "));
        }
    }
    text.trim().to_owned()
}

/// The cells' texts, with an empty one for each column that the row skips.
fn in_columns<'c>(cells: &'c [Cell], columns: &[Cell]) -> Vec<&'c str> {
    let mut placed = Vec::new();
    for (at, cell) in cells.iter().enumerate() {
        let distance = |column: &usize| {
            let Cell { left, right, .. } = columns[*column];
            (left - cell.right).max(cell.left - right)
        };
        // Each later cell needs a column of its own.
        let free = placed.len()..(columns.len() + at + 1).saturating_sub(cells.len());
        let column = free.min_by(|one, other| distance(one).total_cmp(&distance(other)));
        placed.resize(column.unwrap_or(placed.len()), "");
        placed.push(cell.text.trim());
    }
    placed
}

/// One page, as it is drawn.
#[derive(Default)]
struct Sheet {
    area: Rect,
    lines: Vec<Line>,
    /// Where the last glyph ended.
    end: Option<Point>,
    /// Where images and coloured shapes are.
    backdrops: Vec<Rect>,
}

fn is_like_paper(paint: &Paint<'_>) -> bool {
    let Paint::Color(color) = paint else { return false };
    let [red, green, blue, alpha] = color.to_rgba().to_rgba8();
    alpha < 8 || red.min(green).min(blue) > 240
}

impl Sheet {
    /// Adds a glyph that runs from `start` to `end`. `em` is its font's size, along its line.
    fn add(&mut self, letters: &str, start: Point, end: Point, em: Vec2) {
        let gap = self.end.replace(end).map(|last| start - last);
        let (along, across) =
            gap.map_or((0.0, f64::MAX), |gap| (gap.dot(em) / em.hypot2(), gap.cross(em).abs() / em.hypot2()));
        if across > LINE_GAP {
            self.lines.push(Line { starts_paragraph: across > PARAGRAPH_GAP, cells: Vec::new() });
        }
        let Some(Line { cells, .. }) = self.lines.last_mut() else { return };
        if cells.is_empty() || !(-2.0 * COLUMN_GAP..=COLUMN_GAP).contains(&along) {
            cells.pop_if(|blank| blank.text.trim().is_empty());
            cells.push(Cell { text: String::new(), left: start.x, right: start.x });
        }
        let Some(cell) = cells.last_mut() else { return };
        if along > WORD_GAP && !cell.text.ends_with(' ') && letters != " " {
            cell.text.push(' ');
        }
        cell.text.push_str(letters);
        cell.right = cell.right.max(end.x);
    }

    fn has_backdrop(&self, at: Point) -> bool {
        self.backdrops.len() > MAX_BACKDROPS || self.backdrops.iter().any(|backdrop| backdrop.contains(at))
    }
}

impl Device<'_> for Sheet {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, mode: &DrawMode) {
        // Such text counts only over a shape or an image, as the recognised words of a scan do.
        let is_faint = matches!(mode, DrawMode::Invisible) || is_like_paper(&props.paint);
        for glyph in run.glyphs() {
            let transform = props.transform * glyph.transform();
            let start = transform * Point::ZERO;
            let em = transform * Point::new(UNITS_PER_EM, 0.0) - start;
            let is_legible = em.hypot() >= 1.0 && self.area.inflate(em.hypot(), em.hypot()).contains(start);
            if !is_legible || is_faint && !self.has_backdrop(start) {
                continue;
            }
            let letters = match glyph.as_unicode() {
                Some(BfString::Char(letter)) => letter.to_string(),
                Some(BfString::String(letters)) => letters,
                None => char::REPLACEMENT_CHARACTER.to_string(),
            };
            let advance = match &**glyph {
                Glyph::Outline(glyph) => glyph.advance_width(),
                Glyph::Type3(glyph) => glyph.advance_width(),
            };
            self.add(
                &letters,
                start,
                start + em * advance.map_or(0.5, |advance| f64::from(advance) / UNITS_PER_EM),
                em,
            );
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'_>, mode: &DrawMode) {
        if !matches!(mode, DrawMode::Stroke(_) | DrawMode::Invisible) && !is_like_paper(&props.paint) {
            self.backdrops.push(props.transform.transform_rect_bbox(path.bounding_box()));
        }
    }

    fn draw_image(&mut self, image: Image<'_, '_>, props: ImageDrawProps<'_>) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        self.backdrops.push(props.transform.transform_rect_bbox(pixels));
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'_>>, _: BlendMode, _: bool, _: bool) {}
    fn pop_transparency_group(&mut self) {}
}
