//! The link thread, which keeps one input open and opens it again whenever it is lost.

use std::sync::mpsc::{self, Receiver, SendError, SyncSender};
use std::thread;
use std::time::Duration;

use super::tap::{Block, Tap};
use super::{FormatRequest, InputInfo, system};
use crate::audio::AudioError;
use crate::tape::Format;

const RETRY_INTERVAL: Duration = Duration::from_millis(250);
/// The messages that can wait for the feed. Beyond them the ring fills.
const BACKLOG: usize = 64;

/// What the link thread reports.
pub(super) enum Message {
    Opened(Format),
    Block(Block),
    /// The input is not open, for this reason.
    Closed(AudioError),
    /// Nothing arrived. Sending this shows whether anyone still listens.
    Nothing,
}

/// Starts the thread. It ends when the receiver is dropped.
pub(super) fn spawn(input: InputInfo, request: FormatRequest) -> Receiver<Message> {
    let (sender, receiver) = mpsc::sync_channel(BACKLOG);
    thread::spawn(move || -> Result<(), SendError<Message>> {
        loop {
            match system::connect(&input, request) {
                Ok(mut tap) => {
                    forward(tap.as_mut(), &sender)?;
                    // Sent before the tap is dropped, which may hang. The next attempt finds the cause.
                    let reason = AudioError::Failed(format!("{} was interrupted", input.name));
                    sender.send(Message::Closed(reason))?;
                }
                Err(error) => sender.send(Message::Closed(error))?,
            }
            thread::sleep(RETRY_INTERVAL);
            sender.send(Message::Nothing)?;
        }
    });
    receiver
}

/// Sends a tap's blocks until it fails.
fn forward(tap: &mut dyn Tap, sender: &SyncSender<Message>) -> Result<(), SendError<Message>> {
    sender.send(Message::Opened(tap.format()))?;
    while let Ok(block) = tap.read() {
        sender.send(block.map_or(Message::Nothing, Message::Block))?;
    }
    Ok(())
}
