fn main() -> std::process::ExitCode {
    partex::main()
}
