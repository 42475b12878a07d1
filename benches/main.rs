//! Runs one of the benchmarks in `src/benchmarks`: `cargo bench --features benchmarks -- NAME`.

fn main() -> anyhow::Result<()> {
    hertzfall::benchmarks::main()
}
