//! Reading a table of field specs. The top of `defaults.txt` describes the format.

use super::{Config, References, SECTION_NAMES, pod_spec_path};
use crate::kustomize::field::spec::FieldSpec;
use crate::kustomize::object::id::Gvk;

pub fn read(table: &str) -> Config {
    let mut config = Config::default();
    for block in table.split("\n[").skip(1) {
        let (heading, lines) = block.split_once("]\n").unwrap_or_default();
        let specs = read_specs(lines);
        if let Some(section) = SECTION_NAMES.iter().position(|name| *name == heading) {
            config.sections[section] = specs;
        } else {
            let target = read_gvk(heading.trim_start_matches("nameReference "));
            config.references.push(References { target, fields: specs });
        }
    }
    config
}

/// A spec for each kind and each path of each line.
fn read_specs(lines: &str) -> Vec<FieldSpec> {
    let mut specs = Vec::new();
    for line in lines.lines().filter(|line| !line.starts_with('#')) {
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
