//! What `/proc` says about a process.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Process(pub u32);

/// The nanoseconds of CPU time of each thread. They are kept per thread, because a total would drop when a thread ends.
#[derive(Default)]
pub(super) struct CpuTimes(HashMap<OsString, u64>);

impl CpuTimes {
    pub(super) fn milliseconds_since(&self, earlier: &Self) -> f64 {
        let ran = self.0.iter().map(|(thread, now)| now.saturating_sub(earlier.0.get(thread).copied().unwrap_or(0)));
        ran.sum::<u64>() as f64 / 1e6
    }
}

impl Process {
    /// The processes that have `folder` in their arguments or environment.
    pub(super) fn using(folder: &Path) -> Result<Vec<Self>> {
        let folder = folder.to_string_lossy();
        Self::all(|process| {
            ["cmdline", "environ"].iter().any(|it| process.read(it).is_ok_and(|it| it.contains(&*folder)))
        })
    }

    /// The child processes, including zombies.
    pub(super) fn children(self) -> Result<Vec<Self>> {
        Self::all(|process| process.status("PPid").is_ok_and(|parent| parent == u64::from(self.0)))
    }

    pub(super) fn describe(self) -> String {
        format!("{} ({})", self.0, self.read("comm").unwrap_or_default().trim())
    }

    /// The kernel adds up a running thread's time only at its ticks, so this first lets the process come to rest.
    pub(super) fn cpu_times(self) -> Result<CpuTimes> {
        let threads = || Ok::<_, anyhow::Error>(fs::read_dir(self.path("task"))?.flatten());
        let is_running = |thread: fs::DirEntry| {
            let stat = fs::read_to_string(thread.path().join("stat")).unwrap_or_default();
            stat.rsplit_once(") ").is_some_and(|(_, fields)| fields.starts_with('R'))
        };
        let deadline = Instant::now() + Duration::from_millis(200);
        while threads()?.any(is_running) && Instant::now() < deadline {
            std::thread::yield_now();
        }
        let time = |thread: fs::DirEntry| {
            let schedstat = fs::read_to_string(thread.path().join("schedstat")).ok()?;
            Some((thread.file_name(), schedstat.split(' ').next()?.parse().ok()?))
        };
        let times: HashMap<_, _> = threads()?.filter_map(time).collect();
        ensure!(!times.is_empty(), "the kernel has no schedstat for process {}", self.0);
        Ok(CpuTimes(times))
    }

    pub(super) fn resident_mib(self) -> Result<f64> {
        Ok(self.status("VmRSS")? as f64 / 1024.0)
    }

    pub(super) fn peak_mib(self) -> Result<f64> {
        Ok(self.status("VmHWM")? as f64 / 1024.0)
    }

    pub(super) fn threads(self) -> Result<u64> {
        self.status("Threads")
    }

    pub(super) fn descriptors(self) -> Result<usize> {
        Ok(fs::read_dir(self.path("fd"))?.count())
    }

    pub(super) fn is_root(self) -> Result<bool> {
        Ok(self.status("Uid")? == 0)
    }

    fn all(is_wanted: impl Fn(&Self) -> bool) -> Result<Vec<Self>> {
        let ids = fs::read_dir("/proc")?.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        Ok(ids.map(Self).filter(is_wanted).collect())
    }

    fn status(self, key: &str) -> Result<u64> {
        let status = self.read("status")?;
        let number = field(&status, key).and_then(|value| value.split_whitespace().next()?.parse().ok());
        number.with_context(|| format!("process {} has no {key}", self.0))
    }

    fn read(self, file: &str) -> Result<String> {
        let bytes = fs::read(self.path(file)).with_context(|| format!("process {} has gone", self.0))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn path(self, file: &str) -> PathBuf {
        format!("/proc/{}/{file}", self.0).into()
    }
}

pub(super) fn machine() -> Result<String> {
    let processors = fs::read_to_string("/proc/cpuinfo")?;
    let model = field(&processors, "model name").unwrap_or(std::env::consts::ARCH);
    Ok(format!("{} cores of {model}", std::thread::available_parallelism()?))
}

fn field<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    fields.find(|(name, _)| name.trim() == key).map(|(_, value)| value.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_that_ends_does_not_hide_the_time_of_the_others() {
        let times = |threads: [(&str, u64); 2]| CpuTimes(threads.map(|(id, time)| (id.into(), time)).into());
        let (before, after) = (times([("1", 1_000_000), ("2", 9_000_000)]), times([("1", 3_000_000), ("3", 500_000)]));
        assert_eq!(after.milliseconds_since(&before), 2.5);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_process_is_found_by_its_folder_and_by_its_parent() {
        use std::io::{Read, Write};
        use std::process::{Command, Stdio};

        let (folder, own) = (tempfile::tempdir().unwrap(), Process(std::process::id()));
        let mut cat = Command::new("cat");
        let mut cat = cat.env("TMPDIR", folder.path()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        // Its environment shows once it runs.
        cat.stdin.as_mut().unwrap().write_all(b"x").unwrap();
        cat.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        let child = Process(cat.id());
        assert!(Process::using(folder.path()).unwrap() == [child] && own.children().unwrap().contains(&child));
        cat.wait().unwrap();
        assert!(Process::using(folder.path()).unwrap().is_empty() && !own.children().unwrap().contains(&child));
    }
}
