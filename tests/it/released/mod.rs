//! Today's program opens what release 0.1.0 wrote. `tests/released` has that, and says how it was made.

mod events;
mod fixture;
mod inventory;
mod records;
