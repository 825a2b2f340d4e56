/// A render is mostly small allocations, at which the allocators of glibc and musl are slow.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    kustomize_watch::run()
}
