//! Joins the screen to the engine's thread and to the settings file.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::log::Log;
use super::screen::Screen;
use super::theme;
use crate::backend;
use crate::engine::{Command, FrameRequest, Launch, Worker};
use crate::settings::{DeviceChoice, Settings, SettingsFile};
use crate::workspace::{Folder, Workspace};

/// How long a change waits to be saved, so that dragging a slider doesn't write the file for every frame.
const SAVE_DELAY: Duration = Duration::from_secs(1);

/// How often a view that stands still is drawn while capture goes on, for the sake of the status bar.
const IDLE_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct App {
    worker: Worker,
    screen: Screen,
    store: Option<SettingsFile>,
    /// The settings as they were at the launch or the last save.
    unchanged: Settings,
    changed_at: Option<Instant>,
    warn: fn(&str),
    /// Whether the system has asked the program to end. Nobody may be there to answer a question.
    is_interrupted: Arc<AtomicBool>,
}

impl App {
    pub(super) fn new(
        context: &egui::Context,
        settings: Settings,
        Launch { sources, is_look_given, note, warn, on_interrupt, .. }: Launch<'_>,
        store: Option<SettingsFile>,
        notice: Option<String>,
    ) -> Self {
        theme::install(context);
        let (context, closer, waker) = (context.clone(), context.clone(), context.clone());
        let is_interrupted = Arc::<AtomicBool>::default();
        let interrupted = Arc::clone(&is_interrupted);
        // Closing completes a recording, with its gaps, and saves the settings.
        on_interrupt(Box::new(move || {
            interrupted.store(true, Ordering::Release);
            closer.send_viewport_cmd(egui::ViewportCommand::Close);
        }));
        // A saved choice isn't a new request. One on the command line is, and has cleared the record.
        let is_barred = settings.device != DeviceChoice::Cpu && backend::driver_has_crashed();
        let device = if is_barred { DeviceChoice::Auto } else { settings.device.clone() };
        let start = [
            Command::Want(Box::new(FrameRequest { history: settings.history, ..FrameRequest::default() })),
            // A microphone isn't opened for someone who came to look at a file.
            sources.map_or(Command::Capture(settings.input.clone()), Command::Open),
            Command::UseDevice(device),
            Command::ListDevices,
        ];
        let start = start.into_iter().chain(notice.map(Command::Notify));
        let log = RefCell::new(Log::new(note, warn));
        let worker = Worker::spawn(
            |engine| start.for_each(|command| engine.apply(command)),
            move |snapshot| {
                // A live view asks for its own frames.
                context.request_repaint_after(if snapshot.is_routine {
                    IDLE_INTERVAL
                } else {
                    Duration::ZERO
                });
                log.borrow_mut().follow(snapshot);
            },
        );
        let workspace = Workspace::open(Folder::usual(), Arc::new(move || waker.request_repaint()));
        let mut screen = Screen::new(settings.clone(), workspace);
        screen.ultrasound.is_look_given = is_look_given;
        Self { worker, screen, store, unchanged: settings, changed_at: None, warn, is_interrupted }
    }

    /// Returns what the user should be told, if they can't be saved.
    fn save_settings(&mut self) -> Option<String> {
        let before = std::mem::replace(&mut self.unchanged, self.screen.settings.clone());
        self.changed_at = None;
        let error = self.store.as_mut()?.save_changes(&before, &self.unchanged).err()?;
        Some(format!("The settings can't be saved: {error:#}."))
    }
}

impl eframe::App for App {
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        let is_asked_to_close = context.input(|input| input.viewport().close_requested())
            && !self.is_interrupted.load(Ordering::Acquire);
        if is_asked_to_close && !self.screen.may_quit(&self.worker.snapshot()) {
            context.send_viewport_cmd(egui::ViewportCommand::CancelClose);
            context.send_viewport_cmd(egui::ViewportCommand::Minimized(false));
        }
        if self.screen.settings != self.unchanged {
            match SAVE_DELAY.checked_sub(self.changed_at.get_or_insert_with(Instant::now).elapsed()) {
                Some(left) => context.request_repaint_after(left),
                None => {
                    if let Some(failure) = self.save_settings() {
                        self.worker.send(Command::Notify(failure));
                    }
                }
            }
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        tracing::trace!("drawing a frame");
        for command in self.screen.ui(ui, &self.worker.snapshot()) {
            // Picking a device is asking for it, whatever became of an earlier run.
            if matches!(&command, Command::UseDevice(choice) if *choice != DeviceChoice::Cpu)
                && backend::driver_has_crashed()
            {
                backend::forget_driver_crash();
                self.worker.send(Command::ListDevices);
            }
            self.worker.send(command);
        }
        if self.screen.is_quitting {
            ui.send_viewport_cmd(egui::ViewportCommand::Close);
        }
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        if let Some(failure) = self.save_settings() {
            (self.warn)(&failure);
        }
        // It saves its last edits now, since the engine may take a while to end.
        self.screen.workspace.flush();
        if self.screen.workspace.has_unsaved_edits() {
            (self.warn)("Some edits are not saved in the workspace.");
        }
        drop(std::mem::take(&mut self.screen.workspace));
    }
}
