//! Reading a table of field specs. The top of `defaults.txt` describes the format.

use super::{Config, References, SECTION_NAMES, pod_spec_path};
use crate::kustomize::field::spec::FieldSpec;
use crate::kustomize::object::id::Gvk;

pub fn read(table: &str) -> Config {
    let mut config = Config::default();
    let mut lines = table.lines().peekable();
    while let Some(line) = lines.next() {
        let Some(heading) = heading_of(line) else { continue };
        let specs = read_specs(std::iter::from_fn(|| lines.next_if(|line| heading_of(line).is_none())));
        if let Some(section) = SECTION_NAMES.iter().position(|name| *name == heading) {
            config.sections[section] = specs;
        } else {
            let target = read_gvk(heading.trim_start_matches("nameReference "));
            config.references.push(References { target, fields: specs });
        }
    }
    config
}

fn heading_of(line: &str) -> Option<&str> {
    line.strip_prefix('[')?.strip_suffix(']')
}

/// A spec for each kind and each path of each line.
fn read_specs<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<FieldSpec> {
    let mut specs = Vec::new();
    for line in lines.filter(|line| !line.starts_with('#')) {
        let Some((kinds, paths)) = line.split_once(' ') else { continue };
        for kind in kinds.split(',') {
            for path in paths.split(' ') {
                specs.push(read_spec(read_gvk(kind), path));
            }
        }
    }
    specs
}

fn read_spec(gvk: Gvk, path: &str) -> FieldSpec {
    if let Some(path) = path.strip_prefix('+') {
        return FieldSpec::creating(gvk, path);
    }
    if let Some(path) = path.strip_prefix("pod:") {
        let pod_spec = pod_spec_path(&gvk.kind).join("/");
        return FieldSpec::new(gvk, &format!("{pod_spec}/{path}"));
    }
    FieldSpec::new(gvk, path)
}

/// `Kind`, `Kind/version`, `Kind/version/group`, or `*` for all kinds.
fn read_gvk(text: &str) -> Gvk {
    let mut parts = text.trim_start_matches('*').split('/');
    let kind = parts.next().unwrap_or_default().into();
    let version = parts.next().unwrap_or_default().into();
    let group = parts.next().unwrap_or_default().into();
    Gvk { group, version, kind }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_checkout_has_the_same_table() {
        let with_ending = |ending| read(&include_str!("defaults.txt").lines().collect::<Vec<_>>().join(ending));
        let config = with_ending("\r\n");
        assert!(config == with_ending("\n"));
        assert!(!config.references.is_empty() && config.references.iter().all(|kind| !kind.fields.is_empty()));
    }
}
