//! The watch's decisions, as scripts of inputs with the effects that each must have.

use std::collections::BTreeSet;

use super::state::{Command, Effect, Input, Job, State, step};
use crate::change::Key;
use crate::cluster::Failure;
use crate::diagnostic::problem;
use crate::event::{Counts, Event, Keyboard};
use crate::sync::{Applied, Consent, Pruned, Wish};

fn input(name: &str) -> Input {
    let applied = |failed, is_prune_due| {
        Input::Applied(Ok(Applied { counts: Counts { failed, ..Counts::default() }, last_change: None, is_prune_due }))
    };
    let failure = |kind: &str| match kind {
        "input" => Failure::Input(problem!("broken")),
        "outage" => Failure::Transient(problem!("down")),
        _ => Failure::Refused(problem!("forbidden")),
    };
    match name.split_once(' ').unwrap_or((name, "")) {
        ("start", _) => Input::Start,
        ("save", file) => Input::FilesChanged(vec![file.into()]),
        ("woken", _) => Input::Woken,
        ("key", "r") => Input::Key(Command::ApplyAll),
        ("key", "d") => Input::Key(Command::ShowDiff),
        ("key", "p") => Input::Key(Command::Pause),
        ("key", "y") => Input::Key(Command::Consent),
        ("key", "q") => Input::Key(Command::Quit),
        ("rendered", "") => Input::Rendered(Ok(Default::default())),
        ("rendered", kind) => Input::Rendered(Err(failure(kind))),
        ("applied", "") => applied(0, true),
        ("applied", "nothing") => applied(0, false),
        ("applied", "partly") => applied(1, false),
        ("applied", "others") => applied(1, true),
        ("drifted", _) => Input::Drifted(Vec::new()),
        ("pruned", "unasked") => Input::Pruned(Ok(Pruned::Unasked(BTreeSet::from([Key::default()])))),
        ("applied", kind) => Input::Applied(Err(failure(kind))),
        ("pruned", "") => Input::Pruned(Ok(Pruned::Done)),
        ("pruned", "partly") => Input::Pruned(Ok(Pruned::Partly)),
        ("pruned", "later") => Input::Pruned(Ok(Pruned::PutOff)),
        ("pruned", "drastic") => {
            Input::Pruned(Ok(Pruned::NeedsConsent(BTreeSet::from([Key::new("", "ConfigMap", "shop", "a")]))))
        }
        ("pruned", kind) => Input::Pruned(Err(failure(kind))),
        _ => panic!("there is no input {name}"),
    }
}

fn describe(effect: &Effect) -> String {
    match effect {
        Effect::Run(Job::Render) => "render".into(),
        Effect::Run(Job::Apply(..)) => "apply".into(),
        Effect::Run(Job::Prune(Consent::To(keys))) => format!("prune {} agreed", keys.len()),
        Effect::Run(Job::Prune(_)) => "prune".into(),
        Effect::Run(Job::Sleep(time)) => format!("sleep {time:?}"),
        Effect::Run(Job::Nothing) => "stop".into(),
        Effect::Note(Wish::ApplyAll) => "afresh".into(),
        Effect::Note(_) => "wish".into(),
        Effect::ToggleLogs => "logs".into(),
        Effect::FollowInputs => "follow".into(),
        Effect::ShowLastChange => "diff".into(),
        Effect::Emit(Event::Trigger(trigger)) => format!("{:?} {:?}", trigger.cause, trigger.files).replace(" []", ""),
        Effect::Emit(Event::Retry { .. }) => "retrying".into(),
        Effect::Emit(Event::CycleFailed(_)) => "error".into(),
        Effect::Emit(Event::Consent { .. }) => "ask".into(),
        Effect::Emit(_) => "notice".into(),
        Effect::Exit(Ok(())) => "quit".into(),
        Effect::Exit(Err(_)) => "fail".into(),
    }
}

/// Plays the rows, each an input and its effects.
#[track_caller]
fn play(mut state: State, rows: &[(&str, &str)]) -> State {
    for (number, (name, expected)) in rows.iter().enumerate() {
        let effects: Vec<String> = step(&mut state, input(name)).iter().map(describe).collect();
        assert_eq!(effects.join(", "), *expected, "row {number}: {name}");
    }
    state
}

fn rendering() -> State {
    play(State::new(Consent::None, Keyboard::Available), &[("start", "render")])
}

fn awaiting_quiet() -> State {
    play(rendering(), &[("rendered", "Start, apply"), ("applied", "follow, sleep 3s")])
}

fn pruning() -> State {
    play(awaiting_quiet(), &[("woken", "Prune, prune")])
}

fn idle() -> State {
    play(pruning(), &[("pruned", "")])
}

const A_CHANGED: &str = r#"Change ["a"], apply"#;

#[test]
fn a_save_that_leaves_nothing_behind_is_not_followed_by_a_prune() {
    play(idle(), &[("save a", "render"), ("rendered", A_CHANGED), ("applied nothing", "follow")]);
}

#[test]
fn a_save_during_an_apply_waits_for_it() {
    play(
        rendering(),
        &[
            ("rendered", "Start, apply"),
            ("save b", ""),
            ("save a", ""),
            ("save b", ""),
            ("applied", "follow, sleep 3s, render"),
            ("rendered", r#"Change ["a", "b"], apply"#),
        ],
    );
}

#[test]
fn a_render_that_files_changed_under_is_done_again_but_not_for_ever() {
    let again = [("save a", ""), ("rendered", "render")];
    let state = play(rendering(), &[again, again, again].concat());
    play(state, &[("save b", ""), ("rendered", r#"Start ["a"], apply"#), ("applied nothing", "follow, render")]);
}

#[test]
fn a_save_cuts_a_prune_short_and_it_is_still_owed() {
    for state in [awaiting_quiet(), pruning(), play(pruning(), &[("pruned later", "follow")])] {
        play(state, &[("save a", "render"), ("rendered", A_CHANGED), ("applied nothing", "follow, sleep 3s")]);
    }
}

#[test]
fn broken_input_waits_for_an_edit_and_prunes_nothing() {
    play(
        awaiting_quiet(),
        &[("save a", "render"), ("rendered input", r#"Change ["a"], follow, error"#), ("woken", "")],
    );
}

#[test]
fn an_outage_is_tried_again_ever_more_slowly_until_the_user_acts() {
    play(
        rendering(),
        &[
            ("rendered outage", "Start, follow, retrying, sleep 500ms"),
            ("woken", "render"),
            ("rendered", "Retry, apply"),
            ("applied outage", "follow, retrying, sleep 1s"),
            ("save a", "render"),
            ("rendered", A_CHANGED),
            ("applied outage", "follow, retrying, sleep 500ms"),
        ],
    );
}

#[test]
fn a_refusal_ends_only_a_watch_that_has_never_applied() {
    play(rendering(), &[("rendered", "Start, apply"), ("applied refusal", "fail")]);
    play(rendering(), &[("rendered refusal", "Start, follow, error, sleep 2s")]);
    play(idle(), &[("save a", "render"), ("rendered", A_CHANGED), ("applied refusal", "follow, error, sleep 2s")]);
}

#[test]
fn a_failed_object_is_tried_again_and_pruning_waits_for_it() {
    play(
        rendering(),
        &[
            ("rendered", "Start, apply"),
            ("applied partly", "follow, sleep 2s"),
            ("woken", "render"),
            ("rendered", "Retry, apply"),
            ("applied", "follow, sleep 3s"),
        ],
    );
}

#[test]
fn an_outage_during_a_prune_is_waited_out() {
    play(pruning(), &[("pruned outage", "retrying, sleep 8s"), ("woken", "Prune, prune")]);
}

#[test]
fn a_refused_deletion_is_tried_again_ever_more_slowly() {
    play(pruning(), &[("pruned partly", "sleep 2s"), ("woken", "Prune, prune"), ("pruned refusal", "error, sleep 4s")]);
}

#[test]
fn a_pause_holds_back_cycles_and_prunes() {
    play(idle(), &[("key p", "notice"), ("save a", ""), ("key p", "notice, render")]);
    play(rendering(), &[("key p", "notice"), ("save a", ""), ("rendered", "follow"), ("key p", "notice, render")]);
    play(awaiting_quiet(), &[("key p", "notice"), ("woken", ""), ("key p", "notice, Prune, prune")]);
    play(pruning(), &[("key p", "notice, stop"), ("key p", "notice, Prune, prune")]);
    play(idle(), &[("key p", "notice"), ("key r", "notice, afresh, render"), ("rendered", "Request, apply")]);
}

#[test]
fn consent_counts_only_for_what_was_shown_and_still_holds() {
    let asked = || play(pruning(), &[("pruned drastic", "ask")]);
    play(asked(), &[("key y", "Prune, prune 1 agreed")]);
    play(asked(), &[("save a", "render"), ("key y", "notice")]);
    play(asked(), &[("key p", "notice"), ("save a", ""), ("key y", "notice")]);
    play(idle(), &[("key y", "notice")]);
}

#[test]
fn keys_answer_during_a_render() {
    play(rendering(), &[("key d", "diff"), ("key p", "notice"), ("key q", "quit")]);
}

#[test]
fn the_others_prune_before_a_failed_kustomization_is_tried_again() {
    let state = play(rendering(), &[("rendered", "Start, apply"), ("applied others", "follow, sleep 3s")]);
    play(state, &[("woken", "Prune, prune"), ("pruned", "sleep 2s"), ("woken", "render")]);
}

#[test]
fn a_key_prunes_what_only_the_flag_is_missing_for() {
    play(pruning(), &[("pruned unasked", "notice"), ("key y", "Prune, prune 1 agreed")]);
}

#[test]
fn drift_is_not_mended_during_a_pause() {
    play(idle(), &[("key p", "notice"), ("drifted", "wish"), ("key p", "notice, render")]);
}
