//! A blocking connection to a PulseAudio or PipeWire server.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use pulseaudio::protocol::{self, Command, CommandReply, Prop, Props, ProtocolError};

/// How long the server may take to answer.
const PATIENCE: Duration = Duration::from_secs(3);
/// The channel of packets that aren't audio.
const CONTROL_CHANNEL: u32 = u32::MAX;

/// Something that the server sent of its own accord.
pub(in crate::audio) enum Packet<'a> {
    Audio(&'a [u8]),
    Notice(Box<Command>),
}

pub(in crate::audio) struct Connection {
    socket: BufReader<UnixStream>,
    version: u16,
    /// The last packet, with its header.
    packet: Vec<u8>,
}

impl Connection {
    /// Connects to the user's server, or gives `None` if none is running.
    pub(in crate::audio) fn open() -> Result<Option<Self>, ProtocolError> {
        let Some(Ok(socket)) = pulseaudio::socket_path_from_env().map(UnixStream::connect) else {
            return Ok(None);
        };
        socket.set_read_timeout(Some(PATIENCE))?;
        let mut connection =
            Self { socket: BufReader::new(socket), version: protocol::MAX_VERSION, packet: Vec::new() };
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
        let mut props = Props::new();
        props.set(Prop::ApplicationName, c"Hertzfall");
        connection.ask::<protocol::SetClientNameReply>(&Command::SetClientName(props))?;
        Ok(Some(connection))
    }

    /// Sends a command and reads its reply.
    pub(in crate::audio) fn ask<R: CommandReply>(&mut self, command: &Command) -> Result<R, ProtocolError> {
        self.exchange(command)?;
        self.reply()
    }

    /// The last packet, as a reply.
    pub(in crate::audio) fn reply<R: CommandReply>(&self) -> Result<R, ProtocolError> {
        Ok(protocol::read_reply_message(&mut self.packet.as_slice(), self.version)?.1)
    }

    /// Sends a command whose reply says only that it worked.
    pub(super) fn tell(&mut self, command: &Command) -> Result<(), ProtocolError> {
        self.exchange(command)?;
        protocol::read_ack_message(&mut self.packet.as_slice()).map(drop)
    }

    /// The next packet about a stream, or `None` after a while without one.
    pub(in crate::audio) fn listen(&mut self) -> Result<Option<Packet<'_>>, ProtocolError> {
        if self
            .socket
            .fill_buf()
            .is_err_and(|error| is_timeout(&error) || error.kind() == ErrorKind::Interrupted)
        {
            return Ok(None);
        }
        if self.receive()? != CONTROL_CHANNEL {
            return Ok(Some(Packet::Audio(&self.packet[protocol::DESCRIPTOR_SIZE..])));
        }
        // A notice that can't be parsed is none of those that matter here.
        let notice = protocol::read_command_message(&mut self.packet.as_slice(), self.version).ok();
        Ok(notice.map(|(_, command)| Packet::Notice(Box::new(command))))
    }

    /// Sends audio to a playback stream.
    pub(in crate::audio) fn play(&mut self, channel: u32, bytes: &[u8]) -> Result<(), ProtocolError> {
        protocol::write_memblock(self.socket.get_mut(), channel, bytes, 0)
    }

    /// Sends a command, and leaves its reply to be read. Replies come in order, so all have the same tag.
    pub(in crate::audio) fn send(&mut self, command: &Command) -> Result<(), ProtocolError> {
        protocol::write_command_message(self.socket.get_mut(), 0, command, self.version)
    }

    fn exchange(&mut self, command: &Command) -> Result<(), ProtocolError> {
        self.send(command)?;
        self.receive().map(drop)
    }

    /// Reads one whole packet, and gives its channel.
    fn receive(&mut self) -> Result<u32, ProtocolError> {
        self.packet.resize(protocol::DESCRIPTOR_SIZE, 0);
        self.socket.read_exact(&mut self.packet)?;
        let header = protocol::read_descriptor(&mut self.packet.as_slice())?;
        self.packet.resize(protocol::DESCRIPTOR_SIZE + header.length as usize, 0);
        self.socket.read_exact(&mut self.packet[protocol::DESCRIPTOR_SIZE..])?;
        Ok(header.channel)
    }
}

pub(super) fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}
