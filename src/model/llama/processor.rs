//! The processor features that llama.cpp was compiled to use. Without one, it would die of an illegal instruction.

use crate::model::language::Error;

/// Each feature, and whether this processor has it.
#[cfg(all(feature = "llama", target_arch = "x86_64"))]
fn features() -> Vec<(&'static str, bool)> {
    macro_rules! compiled {
        ($($name:tt => $flag:ident),+) => {
            // SAFETY: each of these only returns a constant.
            [$(($name, unsafe { llama_cpp_sys_2::$flag() } != 0, is_x86_feature_detected!($name))),+]
        };
    }
    let all = compiled![
        "avx" => ggml_cpu_has_avx, "avx2" => ggml_cpu_has_avx2, "bmi2" => ggml_cpu_has_bmi2, "f16c" => ggml_cpu_has_f16c,
        "fma" => ggml_cpu_has_fma, "avxvnni" => ggml_cpu_has_avx_vnni, "avx512f" => ggml_cpu_has_avx512,
        "avx512vbmi" => ggml_cpu_has_avx512_vbmi, "avx512vnni" => ggml_cpu_has_avx512_vnni,
        "avx512bf16" => ggml_cpu_has_avx512_bf16
    ];
    all.into_iter().filter(|&(_, is_used, _)| is_used).map(|(name, _, is_present)| (name, is_present)).collect()
}

#[cfg(not(all(feature = "llama", target_arch = "x86_64")))]
fn features() -> Vec<(&'static str, bool)> {
    Vec::new()
}

/// The features, if this processor has them all.
pub fn check() -> Result<Vec<&'static str>, Error> {
    let features = features();
    let missing: Vec<_> = features.iter().filter(|(_, is_present)| !is_present).map(|&(name, _)| name).collect();
    if missing.is_empty() {
        Ok(features.into_iter().map(|(name, _)| name).collect())
    } else {
        Err(Error::Processor(missing))
    }
}
