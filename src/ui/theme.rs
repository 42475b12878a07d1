//! Colours, type and spacing: a quiet dark ground with one accent.

use egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Stroke, TextStyle, Theme,
    Ui, vec2,
};

use crate::plot::look::{self, Rgb};

pub(super) const GROUND: Color32 = opaque(look::GROUND);
pub(super) const PANEL: Color32 = Color32::from_rgb(18, 21, 27);
pub(super) const BAR: Color32 = Color32::from_rgb(22, 25, 32);
pub(super) const CONTROL: Color32 = Color32::from_rgb(36, 41, 53);
pub(super) const CONTROL_HOVERED: Color32 = Color32::from_rgb(49, 56, 72);
pub(super) const LINE: Color32 = opaque(look::LINE);
pub(super) const TEXT: Color32 = opaque(look::TEXT);
pub(super) const DIM: Color32 = opaque(look::DIM);
pub(super) const ACCENT: Color32 = Color32::from_rgb(90, 200, 250);
pub(super) const GOOD: Color32 = Color32::from_rgb(74, 222, 148);
pub(super) const WARNING: Color32 = Color32::from_rgb(255, 196, 87);
pub(super) const BAD: Color32 = Color32::from_rgb(255, 107, 107);
/// Low, mid and high.
pub(super) const BANDS: [Color32; 3] =
    [Color32::from_rgb(77, 139, 255), Color32::from_rgb(255, 176, 61), Color32::from_rgb(240, 242, 245)];

pub(super) const RADIUS: CornerRadius = CornerRadius::same(6);
pub(super) const CONTROL_HEIGHT: f32 = 28.0;

pub(super) const fn opaque([red, green, blue]: Rgb) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub(super) fn regular(size: f32) -> FontId {
    FontId::proportional(size)
}

pub(super) fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("bold".into()))
}

pub(super) fn icon(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("icons".into()))
}

/// Whether the window is so narrow that parts of it fold away.
pub(super) fn is_narrow(ui: &Ui) -> bool {
    ui.ctx().content_rect().width() < 1100.0
}

/// The type of axis labels.
pub(super) fn small() -> FontId {
    regular(11.5)
}

/// The ground of something that is marked with `colour`.
pub(super) fn tint(colour: Color32) -> Color32 {
    BAR.lerp_to_gamma(colour, 0.16)
}

pub(crate) fn install(context: &Context) {
    context.set_fonts(fonts());
    context.set_theme(Theme::Dark);
    context.all_styles_mut(|style| {
        style.text_styles = [
            (TextStyle::Small, small()),
            (TextStyle::Body, regular(13.0)),
            (TextStyle::Button, regular(13.0)),
            (TextStyle::Monospace, regular(13.0)),
            (TextStyle::Heading, bold(17.0)),
        ]
        .into();
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(8.0, 6.0);
        style.spacing.button_padding = vec2(11.0, 4.0);
        style.spacing.interact_size.y = CONTROL_HEIGHT;
        style.spacing.tooltip_width = 340.0;
        style.spacing.icon_width = 16.0;
        style.spacing.icon_spacing = 6.0;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (BAR, BAR, GROUND);
        (visuals.window_corner_radius, visuals.menu_corner_radius) = (RADIUS, RADIUS);
        visuals.window_stroke = Stroke::new(1.0, CONTROL_HOVERED);
        visuals.weak_text_color = Some(DIM);
        visuals.selection.bg_fill = BAR.lerp_to_gamma(ACCENT, 0.22);
        visuals.selection.stroke = Stroke::new(1.0, ACCENT);
        visuals.slider_trailing_fill = true;
        let widgets = &mut visuals.widgets;
        for (widget, fill, outline) in [
            (&mut widgets.noninteractive, BAR, Stroke::new(1.0, LINE)),
            (&mut widgets.inactive, CONTROL, Stroke::NONE),
            (&mut widgets.hovered, CONTROL_HOVERED, Stroke::NONE),
            (&mut widgets.open, CONTROL_HOVERED, Stroke::NONE),
            (&mut widgets.active, CONTROL_HOVERED, Stroke::new(1.0, ACCENT)),
        ] {
            (widget.bg_fill, widget.weak_bg_fill, widget.bg_stroke) = (fill, fill, outline);
            (widget.fg_stroke.color, widget.corner_radius, widget.expansion) = (TEXT, RADIUS, 0.0);
        }
    });
}

fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::empty();
    for (name, bytes) in [
        ("regular", look::REGULAR_FONT),
        ("bold", look::BOLD_FONT),
        ("icons", include_bytes!("../../assets/Phosphor-Regular.ttf")),
        ("filled icons", include_bytes!("../../assets/Phosphor-Fill.ttf")),
    ] {
        fonts.font_data.insert(name.to_owned(), FontData::from_static(bytes).into());
    }
    for (family, name) in [
        (FontFamily::Proportional, "regular"),
        (FontFamily::Monospace, "regular"),
        (bold(0.0).family, "bold"),
    ] {
        fonts.families.insert(family, vec![name.to_owned()]);
    }
    fonts.families.insert(icon(0.0).family, ["icons", "filled icons", "regular"].map(str::to_owned).into());
    fonts
}
