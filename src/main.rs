fn main() -> std::process::ExitCode {
    kustomize_watch::run()
}
