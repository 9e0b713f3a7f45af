//! Puts the glyphs of a PDF together into lines.

use std::time::Instant;

use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, SoftMask, TransformExt,
    font::{Glyph, GlyphRun},
    hayro_cmap::BfString,
    hayro_syntax::{LoadPdfError, Pdf},
    interpret_page,
    kurbo::{BezPath, Point, Rect, Vec2},
};

use crate::types::{Code, Error, Result};

/// A glyph's own coordinates have this many units to the font's size.
const UNITS_PER_EM: f64 = 1000.0;
// Gaps between glyphs, as shares of the font's size.
const WORD_GAP: f64 = 0.15;
const COLUMN_GAP: f64 = 1.5;
const LINE_GAP: f64 = 0.6;
const PARAGRAPH_GAP: f64 = 1.9;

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
        let mut lines = Lines { area, text: String::new(), end: None };
        let mut context = Context::new(placement, area, &cache, pdf.xref(), InterpreterSettings::default());
        interpret_page(page, &mut context, &mut lines);
        Ok(lines.text.trim().to_owned())
    });
    read.collect()
}

struct Lines {
    area: Rect,
    text: String,
    /// Where the last glyph ended.
    end: Option<Point>,
}

impl Lines {
    /// What stands between the last glyph and one at `start`, whose font's size along its line is `em`.
    fn separate(&mut self, start: Point, em: Vec2) {
        let Some(gap) = self.end.map(|end| start - end) else { return };
        let (along, across) = (gap.dot(em) / em.hypot2(), gap.cross(em).abs() / em.hypot2());
        let separator = match () {
            () if across > PARAGRAPH_GAP => "\n\n",
            () if across > LINE_GAP => "\n",
            () if along.abs() > COLUMN_GAP * 2.0 || along > COLUMN_GAP => " | ",
            () if along > WORD_GAP => " ",
            () => return,
        };
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push_str(separator);
    }
}

impl Device<'_> for Lines {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, _: &DrawMode) {
        for glyph in run.glyphs() {
            let transform = props.transform * glyph.transform();
            let start = transform * Point::ZERO;
            let em = transform * Point::new(UNITS_PER_EM, 0.0) - start;
            // No reader sees text that is off the page or a point in size.
            if !self.area.inflate(em.hypot(), em.hypot()).contains(start) || em.hypot() < 1.0 {
                continue;
            }
            self.separate(start, em);
            match glyph.as_unicode() {
                Some(BfString::Char(letter)) => self.text.push(letter),
                Some(BfString::String(letters)) => self.text.push_str(&letters),
                None => self.text.push(char::REPLACEMENT_CHARACTER),
            }
            let advance = match &**glyph {
                Glyph::Outline(glyph) => glyph.advance_width(),
                Glyph::Type3(glyph) => glyph.advance_width(),
            };
            self.end = Some(start + em * advance.map_or(0.5, |advance| f64::from(advance) / UNITS_PER_EM));
        }
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'_>, _: &DrawMode) {}
    fn draw_image(&mut self, _: Image<'_, '_>, _: ImageDrawProps<'_>) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'_>>, _: BlendMode, _: bool, _: bool) {}
    fn pop_transparency_group(&mut self) {}
}
