//! What the keys of a watch do, and where one is the way out.

use crate::diagnostic::Code;

pub const SUMMARY: &str = "r apply all again · d last diff · l logs · p pause · q quit · ? all keys";

pub const ALL: &str = "\
r  apply everything again, which mends drift
d  show the last change as a diff
l  show the logs of the Pods, or stop that
f  take over the fields that are in conflict
x  delete and create again what cannot be changed
j  run the failed Jobs again
y  agree to the deletions that are shown
p  pause, or resume
q  quit, and leave the objects in place";

/// For an object that has failed with this code.
pub fn way_out(code: Code) -> Option<&'static str> {
    match code {
        Code::Conflict => Some("press f to take it over now"),
        Code::ImmutableField => Some("press x to delete the object and create it again now"),
        _ => None,
    }
}
