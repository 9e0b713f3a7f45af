//! Actions that read or write files.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;
use tabwire_engine::{self as engine, Result};
use tabwire_policy::Tier;

use super::{Element, choices};
use crate::{
    arguments::invalid,
    reply::Output,
    spec::{Action, Entry, Group, Job, Needs, OwnTool, Replay, SharedArguments, Spec, When, entry, job},
};

pub(super) const ACTIONS: &[Entry] = &[entry::<Screenshot>(), entry::<Upload>(), entry::<Download>()];

choices!(ImageFormat { Png "png", Jpeg "jpeg" });

#[derive(Deserialize, JsonSchema)]
pub(super) struct Destination {
    /// The file to write, or a folder to write it in.
    #[schemars(length(min = 1))]
    path: Option<PathBuf>,
    /// Replace a file that is there.
    #[serde(default)]
    overwrite: bool,
    /// Create missing parent folders.
    #[serde(default)]
    mkdir: bool,
}

impl Destination {
    /// The file, for an action that returns its result unless it is given a path.
    pub(super) fn if_given(self) -> Result<Option<engine::SaveAs>> {
        match self.path {
            None if self.overwrite || self.mkdir => Err(invalid("overwrite and mkdir go with path")),
            None => Ok(None),
            Some(_) => Ok(Some(self.into())),
        }
    }
}

impl From<Destination> for engine::SaveAs {
    fn from(destination: Destination) -> Self {
        let mut save = Self::default();
        save.path = destination.path;
        save.overwrite = destination.overwrite;
        save.mkdir = destination.mkdir;
        save
    }
}

/// Capture the viewport, the whole page or one element. With path it is saved and not returned.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Screenshot {
    #[serde(flatten)]
    scope: Element,
    /// The whole page, not only the viewport.
    #[serde(default)]
    full_page: bool,
    /// Draw refs on the image.
    #[serde(default)]
    annotate: bool,
    /// With path: return the image as well.
    #[serde(default)]
    show: bool,
    /// By default the path's extension decides, and else it is png.
    format: Option<ImageFormat>,
    #[serde(flatten)]
    destination: Destination,
}

impl Action for Screenshot {
    const SPEC: Spec =
        Spec::new("screenshot", Group::Reading, Tier::Read, Needs::OpenPage, Replay::RecordedWhen(When::Given("path")))
            .shared(SharedArguments::TabAndTimeout)
            .positionals(&["path"])
            .aliases(&["takescreenshot"])
            .own_tool(OwnTool::new("browse_screenshot", &[], &[]).described("Capture the viewport as an image."))
            .raises(&[(When::Given("path"), Tier::Write), (When::Given("overwrite"), Tier::Write)])
            .returns_image();

    fn prepare(self) -> Result<Job> {
        let mut screenshot = engine::Screenshot::default();
        screenshot.scope = self.scope.optional()?;
        screenshot.full_page = self.full_page;
        screenshot.annotate = self.annotate;
        screenshot.format = self.format.map(Into::into);
        if screenshot.full_page && screenshot.scope.is_some() {
            return Err(invalid("give fullPage or selector, but not both"));
        }
        let destination = self.destination;
        job(move |run| async move {
            screenshot.save = (destination.path.is_some() || run.delivery.save_screenshots).then(|| destination.into());
            let image = run.session.screenshot(&screenshot, &run.call).await?;
            Ok(Output::Image { is_shown: self.show || image.path.is_none(), image })
        })
    }
}

/// Give files to a file input, or to the button that opens a file chooser.
#[derive(Deserialize, JsonSchema)]
struct Upload {
    #[serde(flatten)]
    element: Element,
    /// The files, under the working directory or an allowed folder.
    paths: Vec<PathBuf>,
}

impl Action for Upload {
    const SPEC: Spec = Spec::new("upload", Group::Files, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .positionals(&["selector", "paths"])
        .aliases(&["fileupload", "uploadfile"]);

    fn prepare(self) -> Result<Job> {
        let (element, paths) = (self.element.required()?, self.paths);
        job(|run| async move { run.session.upload(&element, &paths, &run.call).await })
    }
}

/// Save what a click on an element sends, or an address. Without path it gets a free name in downloads/ or the output folder.
#[derive(Deserialize, JsonSchema)]
struct Download {
    #[serde(flatten)]
    element: Element,
    /// In place of an element: an address, requested with the browser's cookies.
    #[schemars(length(min = 1))]
    url: Option<String>,
    #[serde(flatten)]
    destination: Destination,
}

impl Action for Download {
    const SPEC: Spec = Spec::new("download", Group::Files, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .positionals(&["selector", "path"]);

    fn prepare(self) -> Result<Job> {
        let source = match (self.element.optional()?, self.url) {
            (Some(element), None) => engine::Source::Element(element),
            (None, Some(url)) => engine::Source::Url(url),
            _ => return Err(invalid("give either selector or url")),
        };
        let save = self.destination.into();
        job(|run| async move { run.session.download(&source, &save, &run.call).await })
    }
}
