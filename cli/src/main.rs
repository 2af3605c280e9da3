fn main() -> std::process::ExitCode {
    schedlab::main(&schedlab_policies::Registry::default())
}
