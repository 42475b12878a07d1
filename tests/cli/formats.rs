//! Every format, from files and from pipes.
