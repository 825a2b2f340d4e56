//! What helm-controller makes of a HelmRelease, apart from running the chart.

mod post_render;
mod release;
mod target_path;
mod values;

pub use post_render::{CRD_FOLDER, add_namespace, is_hook, is_wanted, post_render};
pub use release::{ChartSpec, GROUP, Release, Target, ValuesRef, is_release};
pub use values::{Values, merge};
