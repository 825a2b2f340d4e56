//! A signal that ends us ends our programs first.
//!
//! Windows needs none of this, since its console tells every process that is attached to it.

use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Once};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

use super::running;

const ENDING: [i32; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];

/// The number of the signal that has come, or 0.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

static COMMAND_LISTENS: AtomicBool = AtomicBool::new(false);

/// For a command that listens for signals itself, because it has more to do before it ends. A
/// signal then ends only the programs.
pub fn leave_ending_to_command() {
    COMMAND_LISTENS.store(true, Ordering::SeqCst);
}

/// Comes before a program starts. Until the first one does, a signal's own effect is all we need.
pub fn listen() {
    static LISTEN: Once = Once::new();
    // Without the handlers a program still has its deadline, so it is better run than not.
    LISTEN.call_once(|| _ = start_listener());
}

fn start_listener() -> std::io::Result<()> {
    let heeded = heeded_signals();
    let mut signals = Signals::new(&heeded)?;
    for signal in heeded {
        signal_hook::flag::register_usize(signal, Arc::clone(&RECEIVED), signal as usize)?;
    }
    std::thread::spawn(move || {
        for signal in signals.forever() {
            RECEIVED.store(signal as usize, Ordering::SeqCst);
            obey();
            running::end_all();
        }
    });
    Ok(())
}

/// If a signal has come, ends the programs and then the process, as that signal would have.
pub fn obey() {
    let signal = RECEIVED.load(Ordering::SeqCst);
    if signal == 0 || COMMAND_LISTENS.load(Ordering::SeqCst) {
        return;
    }
    running::close();
    // This fails only for a signal that it does not know.
    let _ = signal_hook::low_level::emulate_default_handler(signal as i32);
}

/// Tells only until a handler for that signal is set.
pub fn is_hangup_ignored() -> bool {
    !heeded_signals().contains(&SIGHUP)
}

/// Those that we were not started to ignore, as `nohup` starts us. Safe Rust cannot ask the system
/// that, but a shell inherits it, and may not trap such a signal.
fn heeded_signals() -> Vec<i32> {
    let script: String =
        ENDING.iter().map(|signal| format!("trap 'echo {signal}' {signal}; kill -{signal} $$;")).collect();
    match Command::new("/bin/sh").env_clear().args(["-c", &script]).stdin(Stdio::null()).output() {
        Ok(output) if output.status.success() => {
            String::from_utf8_lossy(&output.stdout).lines().filter_map(|line| line.parse().ok()).collect()
        }
        _ => ENDING.to_vec(),
    }
}
