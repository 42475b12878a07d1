//! Joins the screen to the engine's thread and to the settings file.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use super::log::Log;
use super::screen::Screen;
use super::theme;
use crate::backend;
use crate::engine::{Command, Launch, Worker};
use crate::settings::{DeviceChoice, Settings, Store};

/// How long a change waits to be saved, so that dragging a slider doesn't write the file for every frame.
const SAVE_DELAY: Duration = Duration::from_secs(1);

pub(super) struct App {
    worker: Worker,
    screen: Screen,
    store: Option<Store>,
    /// The settings as they were at the launch or the last save.
    unchanged: Settings,
    changed_at: Option<Instant>,
    warn: fn(&str),
}

impl App {
    pub(super) fn new(
        context: &egui::Context,
        settings: Settings,
        Launch { file, note, warn, on_interrupt, .. }: Launch<'_>,
        store: Option<Store>,
        notice: Option<String>,
    ) -> Self {
        theme::install(context);
        let (context, closer) = (context.clone(), context.clone());
        // Closing completes a recording, with its gaps, and saves the settings.
        on_interrupt(Box::new(move || closer.send_viewport_cmd(egui::ViewportCommand::Close)));
        // A saved choice isn't a new request. One on the command line is, and has cleared the record.
        let is_barred = settings.device != DeviceChoice::Cpu && backend::driver_has_crashed();
        let device = if is_barred { DeviceChoice::Auto } else { settings.device.clone() };
        let start = [
            Command::Keep(settings.history),
            // A microphone isn't opened for someone who came to look at a file.
            file.map_or(Command::Capture(settings.input.clone()), Command::Open),
            Command::UseDevice(device),
            Command::ListDevices,
        ];
        let start = start.into_iter().chain(notice.map(Command::Notify));
        let log = RefCell::new(Log::new(note, warn));
        let worker = Worker::spawn(
            |engine| start.for_each(|command| engine.apply(command)),
            move |snapshot| {
                context.request_repaint();
                log.borrow_mut().follow(snapshot);
            },
        );
        Self {
            worker,
            screen: Screen::new(settings.clone()),
            store,
            unchanged: settings,
            changed_at: None,
            warn,
        }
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
        if self.screen.settings != self.unchanged {
            match SAVE_DELAY.checked_sub(self.changed_at.get_or_insert_with(Instant::now).elapsed()) {
                Some(left) => context.request_repaint_after(left),
                None => self
                    .save_settings()
                    .into_iter()
                    .for_each(|failure| self.worker.send(Command::Notify(failure))),
            }
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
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
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        if let Some(failure) = self.save_settings() {
            (self.warn)(&failure);
        }
    }
}
