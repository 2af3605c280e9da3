/// It takes memory in huge pages, so that a large cluster misses fewer address translations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    schedlab::main(&schedlab_policies::Registry::default())
}
