//! What the window draws.

use std::f64::consts::TAU;

use crate::rig::{PROGRAM, Window};
use crate::support::display::{Display, HEIGHT, Screenshot, WIDTH};
use crate::support::sound_server::{Process, SoundServer, environment, wait_until};

/// The gray levels of the picture at `x`, from the bottom up. Nothing else in the window is a pure gray.
fn grays(screenshot: &Screenshot, x: usize) -> Vec<u8> {
    let column: Vec<_> = (0..HEIGHT).rev().map(|y| screenshot.pixel(x, y)).collect();
    let is_gray = |[red, green, blue]: &[u8; 3]| red == green && green == blue;
    let runs = column.chunk_by(|a, b| is_gray(a) && is_gray(b));
    runs.max_by_key(|run| run.len()).into_iter().flatten().map(|pixel| pixel[0]).collect()
}

/// The picture's columns from the left.
fn picture(screenshot: &Screenshot) -> Vec<Vec<u8>> {
    (0..WIDTH).map(|x| grays(screenshot, x)).filter(|column| column.len() > HEIGHT / 2).collect()
}

#[test]
fn a_played_tone_shows_at_its_height_and_level() {
    let (mut server, display) = (SoundServer::start(), Display::start());
    let speakers = server.add_sink("Speakers", 48_000, 1);
    let tone: Vec<f32> =
        (0..48_000 * 60).map(|n| (0.1 * (TAU * 1500.0 * f64::from(n) / 48e3).sin()) as f32).collect();
    server.play(&speakers, &tone);
    // The crossovers lie outside the picture, so that their lines don't cross it.
    let flags =
        "--input system --device opencl --palette gray --freq 100,10k --range -100,0 --crossovers 50,15k";
    let _window =
        Process(display.command(PROGRAM).envs(server.env()).args(flags.split(' ')).spawn().unwrap());

    let mut column = Vec::new();
    wait_until("the steady tone has scrolled into view", || {
        // Around its onset the tone is broad, so it must look the same for a fifth of a second.
        let columns = picture(&display.screenshot());
        let mut steady = columns.chunk_by(PartialEq::eq).filter(|run| run.len() >= 18);
        column =
            steady.find(|run| run[0].iter().any(|&gray| gray > 128)).map_or(Vec::new(), |run| run[0].clone());
        !column.is_empty()
    });
    let (row, &gray) = column.iter().enumerate().max_by_key(|(_, gray)| **gray).unwrap();
    let expected = column.len() as f64 * (1500.0_f64 / 100.0).log10() / 2.0;
    assert!(
        (row as f64 + 0.5 - expected).abs() <= 1.0,
        "row {row} of {}: {:?}",
        column.len(),
        &column[row - 4..]
    );
    // −20 dBFS is four fifths of the way from black to white.
    assert!(gray.abs_diff(204) <= 1, "{gray}");
}

#[test]
fn with_no_input_and_corrupt_settings_the_window_opens_on_the_demo() {
    let (server, display) = (SoundServer::start(), Display::start());
    let folder = server.home().join("hertzfall");
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("settings.toml"), "[not toml").unwrap();
    let _window = Process(
        display
            .command(PROGRAM)
            .envs(server.env())
            .args(["--palette", "gray", "--crossovers", "1,2"])
            .spawn()
            .unwrap(),
    );
    wait_until("the demo is drawn", || {
        let is_lit = |column: &Vec<u8>| column.iter().filter(|&&gray| gray > 16).count() > HEIGHT / 3;
        picture(&display.screenshot()).iter().any(is_lit)
    });
    assert_eq!(std::fs::read_to_string(folder.join("settings.unreadable-1.toml")).unwrap(), "[not toml");
}

#[test]
fn the_saved_picture_is_the_one_that_render_draws() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    let run = |arguments: &str| {
        let status = std::process::Command::new(PROGRAM)
            .envs(environment(home))
            .current_dir(home)
            .args(arguments.split(' '))
            .status();
        assert!(status.unwrap().success());
    };
    run("generate sweep -o 夜.wav --duration 2");
    let mut window = Window::open(home, "夜.wav --device cpu --range -100,0", |command| command);
    wait_until("the file is shown", || home.join("data/workspace/store.sqlite").exists());
    window.assert_responds();
    window.press_and_choose("ctrl+e", "window.png");
    window.expect("saved window.png");
    run("render 夜.wav -o command.png --size 1920x1080 --device cpu --range -100,0");
    assert!(
        std::fs::read(home.join("window.png")).unwrap() == std::fs::read(home.join("command.png")).unwrap()
    );
}
