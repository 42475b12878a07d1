mod modes;
mod tiles;
