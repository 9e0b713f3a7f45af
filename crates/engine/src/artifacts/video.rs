//! Keeps a tab's pictures on disk, and has ffmpeg make a video of them at the end.
//!
//! Encoding during the recording would slow the page down, and would lose everything if ffmpeg failed.

use std::{
    fmt::Write,
    fs, io,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tabwire_private::TempDir;

use super::programs;
use crate::{
    files::Destination,
    types::{Code, Config, Error, Result},
};

/// Of the pictures that come within this time of one another, only the last is kept.
const MIN_FRAME: Duration = Duration::from_millis(80);
const MAX_FRAMES: usize = 7500;
const MAX_BYTES: usize = 2 << 30;
/// The last picture stays this long, so that it can be seen.
const LAST_FRAME: Duration = Duration::from_millis(500);
const MAX_SIDE: u32 = 1920;

#[derive(Clone, Copy)]
pub(crate) enum Container {
    WebM,
    Mp4,
}

impl Container {
    pub(crate) fn of(destination: &Destination) -> Result<Self> {
        match destination.extension().as_deref() {
            None | Some("webm") => Ok(Self::WebM),
            Some("mp4") => Ok(Self::Mp4),
            Some(_) => {
                Err(Error::new(Code::InvalidArguments, "a video's path ends in .webm or .mp4")
                    .hint("choose such a path"))
            }
        }
    }

    pub(crate) fn usual_name(self) -> &'static str {
        match self {
            Self::WebM => "recording.webm",
            Self::Mp4 => "recording.mp4",
        }
    }

    fn options(self) -> &'static str {
        match self {
            Self::WebM => "-f webm -c:v libvpx -deadline realtime -cpu-used 8 -crf 8 -qmax 30 -b:v 2M",
            // The codec is left to ffmpeg, since not every build has H.264. B-frames are off because they would upset
            // the timing of a frame that is shown for long.
            Self::Mp4 => "-f mp4 -preset veryfast -bf 0 -movflags +faststart",
        }
    }
}

/// An ffmpeg that is known to run.
#[derive(Clone)]
pub(crate) struct Ffmpeg {
    program: PathBuf,
    /// The option that keeps ffmpeg from duplicating frames: `-fps_mode` from version 5.1 on, and `-vsync` before.
    timing_option: &'static str,
}

impl Ffmpeg {
    pub(crate) async fn find(config: &Config) -> Result<Self> {
        let missing = |why: String| {
            Error::new(Code::Unsupported, format!("a video needs ffmpeg, and {why}"))
                .hint("ask the user to install ffmpeg, or to set --ffmpeg-path; screenshot works without it")
        };
        let program = programs::find("ffmpeg", config.ffmpeg_path.as_deref()).ok_or_else(|| {
            missing(
                config
                    .ffmpeg_path
                    .as_ref()
                    .map_or("none is on PATH".into(), |at| format!("{} is no file", at.display())),
            )
        })?;
        let help = programs::command(&program).args(["-hide_banner", "-h", "long"]).output().await;
        let help = help.map_err(|error| missing(format!("{} does not run: {error}", program.display())))?;
        let help = String::from_utf8_lossy(&help.stdout);
        let timing_option = ["-fps_mode", "-vsync"].into_iter().find(|option| help.contains(option));
        let timing_option =
            timing_option.ok_or_else(|| missing(format!("{} does not answer as one", program.display())))?;
        Ok(Self { program, timing_option })
    }
}

/// The pictures of one recording.
pub(crate) struct FrameStore {
    folder: TempDir,
    /// The video's width and height. Pictures of another shape are fitted into it.
    pub size: (u32, u32),
    frames: Mutex<Frames>,
}

#[derive(Default)]
struct Frames {
    /// The start time of each frame. A frame's file is named after its index here.
    times: Vec<Instant>,
    latest: Option<Instant>,
    bytes: usize,
    last_bytes: usize,
    ended: Option<Instant>,
    is_truncated: bool,
}

pub(crate) struct Encoded {
    pub file: tempfile::TempPath,
    pub duration: Duration,
    pub frames: usize,
    pub is_truncated: bool,
}

fn unwritable(error: io::Error) -> Error {
    Error::new(Code::FileError, format!("cannot write in {}: {error}", std::env::temp_dir().display()))
        .hint("ask the user to check the temporary folder")
}

impl FrameStore {
    pub(crate) fn new((width, height): (u32, u32)) -> Result<Self> {
        let folder = tabwire_private::temp_dir("tabwire-video-", &std::env::temp_dir()).map_err(unwritable)?;
        // Codecs want even sides.
        let side = |side: u32| (side * MAX_SIDE / width.max(height).max(MAX_SIDE)).max(1).next_multiple_of(2);
        Ok(Self { folder, size: (side(width), side(height)), frames: Mutex::default() })
    }

    /// Stores a frame, and blocks while it is written. Returns false once the recording has ended or reached a limit.
    pub(crate) fn add(&self, jpeg: &[u8], at: Instant) -> bool {
        let frames = &mut *self.frames.lock();
        if frames.ended.is_some() || frames.latest.is_some_and(|latest| at < latest) {
            return frames.ended.is_none();
        }
        let replaces = frames.times.last().is_some_and(|last| at.duration_since(*last) < MIN_FRAME);
        let index = frames.times.len() - usize::from(replaces);
        let bytes = frames.bytes + jpeg.len() - if replaces { frames.last_bytes } else { 0 };
        if index >= MAX_FRAMES || bytes > MAX_BYTES || self.write(index, jpeg).is_err() {
            (frames.ended, frames.is_truncated) = (Some(at), true);
            return false;
        }
        frames.times.extend((!replaces).then_some(at));
        (frames.latest, frames.bytes, frames.last_bytes) = (Some(at), bytes, jpeg.len());
        true
    }

    /// Writes to a temporary file and renames it, so that a full disk cannot corrupt the frame that is being replaced.
    fn write(&self, index: usize, jpeg: &[u8]) -> io::Result<()> {
        let part = self.folder.path().join("next");
        fs::write(&part, jpeg)?;
        fs::rename(part, self.folder.path().join(format!("{index}.jpg")))
    }

    pub(crate) fn end(&self, at: Instant) {
        self.frames.lock().ended.get_or_insert(at);
    }

    /// Encodes the frames after `end` has been called. The frames are kept, so a failed attempt can be repeated.
    pub(crate) async fn encode(&self, ffmpeg: &Ffmpeg, container: Container) -> Result<Encoded> {
        let (playlist, duration, frames, is_truncated) = {
            let frames = self.frames.lock();
            let (playlist, duration) = frames.playlist();
            (playlist, duration, frames.times.len(), frames.is_truncated)
        };
        let list = self.temporary_file(".txt")?;
        tokio::fs::write(&list, playlist).await.map_err(unwritable)?;
        let file = self.temporary_file(".video")?;
        let (width, height) = self.size;
        let fit = format!(
            "scale={width}:{height}:force_original_aspect_ratio=decrease:force_divisible_by=2:out_range=tv,\
             format=yuv420p,pad={width}:{height}:(ow-iw)/2:(oh-ih)/2,setsar=1"
        );
        // Files are passed by name relative to the working directory, because ffmpeg treats some characters in a path
        // specially.
        let name = |file: &Path| file.file_name().unwrap_or_default().to_owned();
        let mut command = programs::command(&ffmpeg.program);
        command.current_dir(self.folder.path()).args(["-nostdin", "-y", "-loglevel", "error", "-f", "concat", "-i"]);
        command.arg(name(&list)).args(["-vf", &fit, ffmpeg.timing_option, "vfr"]);
        command.args(container.options().split(' ')).arg(name(&file));
        let failed = |why: String| {
            Error::new(Code::FileError, format!("ffmpeg made no video: {why}"))
                .hint("try a path that ends in the other of .webm and .mp4")
        };
        let output = command.output().await.map_err(|error| failed(error.to_string()))?;
        if !output.status.success() {
            return Err(failed(programs::complaint(&output)));
        }
        Ok(Encoded { file, duration, frames, is_truncated })
    }

    fn temporary_file(&self, ending: &str) -> Result<tempfile::TempPath> {
        let file = tempfile::Builder::new().prefix("reel").suffix(ending).tempfile_in(self.folder.path());
        Ok(file.map_err(unwritable)?.into_temp_path())
    }
}

impl Frames {
    /// A script for ffmpeg's `concat` format, and how long it plays.
    fn playlist(&self) -> (String, Duration) {
        let (mut script, mut total) = ("ffconcat version 1.0\n".to_owned(), Duration::ZERO);
        for (index, at) in self.times.iter().enumerate() {
            let last = || self.ended.map_or(LAST_FRAME, |end| end.duration_since(*at).max(LAST_FRAME));
            let duration = self.times.get(index + 1).map_or_else(last, |next| next.duration_since(*at));
            let _ = writeln!(script, "file {index}.jpg\nduration {:.3}", duration.as_secs_f64());
            total += duration;
        }
        // ffmpeg applies a duration only if another file follows, so the last frame is listed twice.
        let _ = writeln!(script, "file {}.jpg", self.times.len().saturating_sub(1));
        (script, total)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_keeps_its_last_picture_and_a_still_keeps_its_length() {
        let (frames, start) = (FrameStore::new((393, 852)).unwrap(), Instant::now());
        let at = |milliseconds| start + Duration::from_millis(milliseconds);
        for (picture, time) in [("a", 0), ("b", 1000), ("d", 1040), ("overtaken", 1020), ("e", 1100)] {
            assert!(frames.add(picture.as_bytes(), at(time)));
        }
        frames.end(at(4100));
        assert!(!frames.add(b"late", at(4200)));
        let script = "ffconcat version 1.0\nfile 0.jpg\nduration 1.000\nfile 1.jpg\nduration 0.100\n\
                      file 2.jpg\nduration 3.000\nfile 2.jpg\n";
        assert_eq!(frames.frames.lock().playlist(), (script.to_owned(), Duration::from_millis(4100)));
        assert_eq!(fs::read(frames.folder.path().join("1.jpg")).unwrap(), b"d");
        assert_eq!((frames.size, FrameStore::new((3840, 1)).unwrap().size), ((394, 852), (1920, 2)));
    }

    #[test]
    fn a_full_reel_ends_there_and_says_so() {
        let (frames, start) = (FrameStore::new((2, 2)).unwrap(), Instant::now());
        frames.frames.lock().times = vec![start; MAX_FRAMES - 1];
        assert_eq!([1, 2].map(|step| frames.add(b"a", start + MIN_FRAME * step)), [true, false]);
        assert!(frames.frames.lock().is_truncated);
    }
}
