//! The keys and the signals of a watch.

use std::io::IsTerminal;

use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use crate::cluster::Remedy;
use crate::diagnostic::{Result, problem};
use crate::event::Keyboard;
use crate::watch::{Command, Keys};

const ESCAPE: u8 = 0x1B;

/// A terminal that gives single keys. It is as it was once this is dropped, even by a panic.
pub struct Terminal(Option<platform::KeyMode>);

impl Terminal {
    /// [Absent](Self::absent) when there is no terminal that is ours to read.
    pub fn listen() -> (Self, Keys) {
        if !std::io::stdin().is_terminal() || !std::io::stderr().is_terminal() {
            return Self::absent();
        }
        let Some(mode) = platform::KeyMode::enter() else { return Self::absent() };
        let (sender, commands) = unbounded_channel();
        std::thread::spawn(move || read_keys(&sender));
        (Self(Some(mode)), Keys { keyboard: Keyboard::Available, commands })
    }

    pub fn absent() -> (Self, Keys) {
        let (_, commands) = unbounded_channel();
        (Self(None), Keys { keyboard: Keyboard::Absent, commands })
    }

    /// Keeps the terminal giving single keys, for as long as that can be done.
    pub async fn keep_mode(&mut self) {
        match &mut self.0 {
            Some(mode) => mode.keep().await,
            None => std::future::pending().await,
        }
    }
}

/// Ends when the watch has. A terminal that has gone asks the watch to quit.
fn read_keys(commands: &UnboundedSender<Command>) {
    let mut in_escape = false;
    while let Some(byte) = platform::next_byte() {
        // The left arrow is an escape sequence that ends in D, and no request for a diff.
        let is_key = !in_escape || byte.is_ascii_lowercase();
        let ends_escape = matches!(byte, b'A'..=b'N' | b'P'..=b'Z' | b'a'..=b'z' | b'~');
        in_escape = byte == ESCAPE || (in_escape && !ends_escape);
        if is_key
            && let Some(command) = command_for(byte)
            && commands.send(command).is_err()
        {
            return;
        }
    }
    let _ = commands.send(Command::Quit);
}

fn command_for(key: u8) -> Option<Command> {
    match key.to_ascii_lowercase() {
        b'r' => Some(Command::ApplyAll),
        b'd' => Some(Command::ShowDiff),
        b'p' => Some(Command::Pause),
        b'y' => Some(Command::Consent),
        b'f' => Some(Command::Remedy(Remedy::TakeOver)),
        b'x' => Some(Command::Remedy(Remedy::Recreate)),
        b'j' => Some(Command::Remedy(Remedy::Rerun)),
        b'l' => Some(Command::ToggleLogs),
        b'?' => Some(Command::ShowKeys),
        b'q' => Some(Command::Quit),
        _ => None,
    }
}

pub struct Signals(platform::Signals);

impl Signals {
    pub fn listen() -> Result<Self> {
        platform::Signals::listen().map(Self).map_err(|error| problem!("cannot listen for signals: {error}"))
    }

    /// Waits for a request to end.
    pub async fn next(&mut self) {
        self.0.next().await;
    }
}

#[cfg(unix)]
mod platform {
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::io::retry_on_intr;
    use rustix::process::Signal as Number;
    use rustix::stdio::stdin;
    use rustix::termios::{self, LocalModes, OptionalActions, SpecialCodeIndex, Termios};
    use tokio::signal::unix::{Signal, SignalKind, signal};

    use crate::source::program;

    /// A program that is waiting for input has taken it by then.
    const PROGRAMS_TURN: Duration = Duration::from_millis(500);

    /// `None` when the terminal has gone. A running program may be asking for a passphrase, whose
    /// letters are no keys of ours, so we take only what it leaves unread.
    pub fn next_byte() -> Option<u8> {
        let has_input = |timeout: Option<&Timespec>| {
            retry_on_intr(|| poll(&mut [PollFd::new(&stdin(), PollFlags::IN)], timeout)) != Ok(0)
        };
        while has_input(None) && program::is_any_running() {
            let waiting = rustix::io::ioctl_fionread(stdin());
            std::thread::sleep(PROGRAMS_TURN);
            let is_unread = has_input(Some(&Timespec::default())) && rustix::io::ioctl_fionread(stdin()) == waiting;
            if is_unread {
                break;
            }
        }
        let mut byte = [0];
        (retry_on_intr(|| rustix::io::read(stdin(), &mut byte)) == Ok(1)).then_some(byte[0])
    }

    pub struct KeyMode {
        original: Termios,
        continued: Signal,
    }

    /// A background job that touches the terminal is stopped.
    fn is_in_foreground() -> bool {
        termios::tcgetpgrp(stdin()).is_ok_and(|group| group == rustix::process::getpgrp())
    }

    impl KeyMode {
        pub fn enter() -> Option<Self> {
            if !is_in_foreground() {
                return None;
            }
            let original = termios::tcgetattr(stdin()).ok()?;
            let mode = Self { original, continued: signal(SignalKind::from_raw(Number::CONT.as_raw())).ok()? };
            mode.apply().then_some(mode)
        }

        /// Only line editing and echo go. Ctrl-C and the output work as ever.
        fn apply(&self) -> bool {
            let mut keys = self.original.clone();
            keys.local_modes -= LocalModes::ICANON | LocalModes::ECHO;
            keys.special_codes[SpecialCodeIndex::VMIN] = 1;
            keys.special_codes[SpecialCodeIndex::VTIME] = 0;
            is_in_foreground() && termios::tcsetattr(stdin(), OptionalActions::Now, &keys).is_ok()
        }

        /// The shell sets its own mode after Ctrl-Z, so ours is set again after `fg`.
        pub async fn keep(&mut self) {
            while self.continued.recv().await.is_some() {
                self.apply();
            }
        }
    }

    impl Drop for KeyMode {
        fn drop(&mut self) {
            if is_in_foreground() {
                // This fails only when the terminal has gone.
                let _ = termios::tcsetattr(stdin(), OptionalActions::Now, &self.original);
            }
        }
    }

    pub struct Signals(Vec<Signal>);

    impl Signals {
        pub fn listen() -> std::io::Result<Self> {
            program::leave_ending_to_command();
            let mut kinds = vec![SignalKind::interrupt(), SignalKind::terminate(), SignalKind::quit()];
            // Under `nohup`, a watch is meant to outlive its terminal.
            if !program::is_hangup_ignored() {
                kinds.push(SignalKind::hangup());
            }
            kinds.into_iter().map(signal).collect::<Result<_, _>>().map(Self)
        }

        pub async fn next(&mut self) {
            futures::future::select_all(self.0.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
        }
    }
}

#[cfg(windows)]
mod platform {
    use std::io::Read;

    use tokio::signal::windows::{CtrlC, CtrlClose, ctrl_c, ctrl_close};

    /// `None` when the console has gone.
    pub fn next_byte() -> Option<u8> {
        std::io::stdin().lock().bytes().next()?.ok()
    }

    /// The console stays as it is, so a key takes effect with Enter.
    pub struct KeyMode;

    impl KeyMode {
        pub fn enter() -> Option<Self> {
            Some(Self)
        }

        pub async fn keep(&mut self) {
            std::future::pending().await
        }
    }

    pub struct Signals(CtrlC, CtrlClose);

    impl Signals {
        pub fn listen() -> std::io::Result<Self> {
            Ok(Self(ctrl_c()?, ctrl_close()?))
        }

        pub async fn next(&mut self) {
            tokio::select! {
                _ = self.0.recv() => {}
                _ = self.1.recv() => {}
            }
        }
    }
}
