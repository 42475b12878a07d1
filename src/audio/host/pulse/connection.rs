//! A blocking connection to a PulseAudio or PipeWire server.

use std::ffi::CString;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use cpal::{Error, ErrorKind};
use pulseaudio::protocol::{self, Command, CommandReply, Prop, Props, ProtocolError};

use crate::audio::host::NOT_ANSWERING;

/// How long the server may take to answer.
const TIMEOUT: Duration = Duration::from_secs(3);
/// The channel of packets that aren't audio.
const CONTROL_CHANNEL: u32 = u32::MAX;

/// Something that the server sent.
pub(super) enum Packet<'a> {
    Audio(&'a [u8]),
    /// The answer to a command. [`Connection::reply`] reads it, or gives the server's refusal.
    Reply,
    Notice(Box<Command>),
}

pub(super) struct Connection {
    socket: BufReader<UnixStream>,
    version: u16,
    /// The number of the last command, which its reply repeats.
    tag: u32,
    /// The last packet, with its header.
    packet: Vec<u8>,
}

impl Connection {
    /// Connects to the user's server, or gives `None` if none is running.
    pub(super) fn try_open() -> Result<Option<Self>, Error> {
        let Some(Ok(socket)) = pulseaudio::socket_path_from_env().map(UnixStream::connect) else {
            return Ok(None);
        };
        socket.set_read_timeout(Some(TIMEOUT)).map_err(explained)?;
        let mut connection = Self {
            socket: BufReader::new(socket),
            version: protocol::MAX_VERSION,
            tag: 0,
            packet: Vec::new(),
        };
        let cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok());
        let auth = protocol::AuthParams {
            version: protocol::MAX_VERSION,
            supports_shm: false,
            supports_memfd: false,
            // A server that needs no cookie still checks its length.
            cookie: cookie.unwrap_or_else(|| vec![0; 256]),
        };
        let reply: protocol::AuthReply = connection.ask(&Command::Auth(auth))?;
        connection.version = reply.version.min(protocol::MAX_VERSION);
        connection.ask::<protocol::SetClientNameReply>(&Command::SetClientName(identity()))?;
        Ok(Some(connection))
    }

    pub(super) fn open() -> Result<Self, Error> {
        Self::try_open()?.ok_or_else(not_running)
    }

    /// A second handle on the socket. Shutting it down ends any wait on this one.
    pub(super) fn socket(&self) -> Result<UnixStream, Error> {
        self.socket.get_ref().try_clone().map_err(explained)
    }

    /// Sends a command. The reply is left to [`Self::listen`].
    pub(super) fn send(&mut self, command: &Command) -> Result<(), Error> {
        // The greatest tag is the one that notices carry.
        self.tag = (self.tag + 1) % u32::MAX;
        protocol::write_command_message(self.socket.get_mut(), self.tag, command, self.version)
            .map_err(explained)
    }

    /// Sends a command and reads its reply, on a connection that has no stream yet.
    pub(super) fn ask<R: CommandReply>(&mut self, command: &Command) -> Result<R, Error> {
        self.send(command)?;
        self.receive()?;
        self.reply()
    }

    /// The same, but it outlasts a pause of the server's, which must end no stream.
    pub(super) fn ask_patiently<R: CommandReply>(&mut self, command: &Command) -> Result<R, Error> {
        self.send(command)?;
        while !matches!(self.listen()?, Some(Packet::Reply)) {}
        self.reply()
    }

    /// The last packet, as a reply.
    pub(super) fn reply<R: CommandReply>(&self) -> Result<R, Error> {
        Ok(protocol::read_reply_message(&mut self.packet.as_slice(), self.version).map_err(explained)?.1)
    }

    /// Sends audio to a playback stream.
    pub(super) fn play(&mut self, channel: u32, bytes: &[u8]) -> Result<(), Error> {
        protocol::write_memblock(self.socket.get_mut(), channel, bytes, 0).map_err(explained)
    }

    /// The next packet, or `None` after a while without one.
    pub(super) fn listen(&mut self) -> Result<Option<Packet<'_>>, Error> {
        if self.socket.fill_buf().is_err_and(|error| is_temporary(&error)) {
            return Ok(None);
        }
        let channel = self.receive()?;
        if channel != CONTROL_CHANNEL {
            return Ok(Some(Packet::Audio(&self.packet[protocol::DESCRIPTOR_SIZE..])));
        }
        Ok(match protocol::read_command_message(&mut self.packet.as_slice(), self.version) {
            Ok((_, Command::Reply | Command::Error(_))) => Some(Packet::Reply),
            Ok((_, notice)) => Some(Packet::Notice(Box::new(notice))),
            // A notice that can't be parsed is none of those that matter here.
            Err(_) => None,
        })
    }

    /// Reads one whole packet, and gives its channel.
    fn receive(&mut self) -> Result<u32, Error> {
        self.packet.resize(protocol::DESCRIPTOR_SIZE, 0);
        self.socket.read_exact(&mut self.packet).map_err(explained)?;
        let header = protocol::read_descriptor(&mut self.packet.as_slice()).map_err(explained)?;
        self.packet.resize(protocol::DESCRIPTOR_SIZE + header.length as usize, 0);
        self.socket.read_exact(&mut self.packet[protocol::DESCRIPTOR_SIZE..]).map_err(explained)?;
        Ok(header.channel)
    }
}

/// What mixers show for the program.
fn identity() -> Props {
    let mut props = Props::new();
    props.set(Prop::ApplicationName, c"Hertzfall");
    props.set(Prop::ApplicationId, c"hertzfall");
    props.set(Prop::ApplicationIconName, c"hertzfall");
    props.set(Prop::ApplicationProcessId, number(std::process::id()));
    props
}

/// A number as the value of a property.
pub(super) fn number(value: u32) -> CString {
    CString::new(value.to_string()).unwrap_or_default()
}

fn is_temporary(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut | io::ErrorKind::Interrupted)
}

fn explained(error: impl Into<ProtocolError>) -> Error {
    match error.into() {
        ProtocolError::Io(error) if is_temporary(&error) => not_answering(),
        ProtocolError::Io(_) => not_running(),
        error => Error::with_message(
            ErrorKind::InvalidInput,
            format!("the sound server refused a request ({error})"),
        ),
    }
}

fn not_answering() -> Error {
    Error::with_message(ErrorKind::HostUnavailable, NOT_ANSWERING)
}

fn not_running() -> Error {
    Error::with_message(ErrorKind::HostUnavailable, "the sound server is not running")
}
