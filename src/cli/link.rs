//! `link`: the program's other two names. krew installs only the first.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};

use super::Status;
use super::args::LinkArgs;
use super::definition::{COMPLETION_NAME, FLUX_NAME, KUBECTL_NAME};
use crate::diagnostic::{Result, problem};
use crate::report::{Report, escape_controls};
use crate::source::real_path;

pub fn link(args: &LinkArgs, report: &Report) -> Result<Status> {
    let program = installed().map_err(|error| problem!("cannot tell where this program is: {error}"))?;
    let flux_dir = args
        .flux_dir
        .clone()
        .or_else(|| std::env::var_os("FLUXCD_PLUGINS").filter(|folder| !folder.is_empty()).map(PathBuf::from))
        .or_else(|| Some(dirs::home_dir()?.join(".fluxcd/plugins")));
    let flux_dir = flux_dir.ok_or_else(|| problem!("there is no home folder").help("give `--flux-dir`"))?;
    let bin_dir = args.bin_dir.as_deref().or(program.parent()).unwrap_or(Path::new("."));
    for (folder, name) in [(bin_dir, COMPLETION_NAME), (&flux_dir, FLUX_NAME)] {
        let path = folder.join(format!("{name}{EXE_SUFFIX}"));
        if cfg!(unix) && path.exists() && !path.is_symlink() {
            return Err(problem!("{} is there already, and is not a link", path.display()).help("remove it first"));
        }
        replace(&path, &program).map_err(|error| problem!("cannot link {}: {error}", path.display()))?;
        report.result(&format!("{}\n", escape_controls(&format!("{} → {}", path.display(), program.display()))));
    }
    Ok(Status::Done)
}

/// This program where the PATH has it. That is krew's own link, which outlasts an upgrade.
fn installed() -> std::io::Result<PathBuf> {
    let real = real_path(std::env::current_exe()?)?;
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let mut on_path = std::env::split_paths(&folders).map(|folder| folder.join(format!("{KUBECTL_NAME}{EXE_SUFFIX}")));
    Ok(on_path.find(|path| path.is_absolute() && real_path(path).is_ok_and(|found| found == real)).unwrap_or(real))
}

fn replace(path: &Path, program: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    if path.is_symlink() {
        std::fs::remove_file(path)?;
    }
    #[cfg(unix)]
    return std::os::unix::fs::symlink(program, path);
    // Links need special rights on Windows.
    #[cfg(not(unix))]
    return std::fs::copy(program, path).map(drop);
}
