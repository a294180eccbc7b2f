use std::time::Duration;

use super::*;

#[tokio::test]
async fn a_script_that_never_ends_is_stopped() {
    for body in [
        "for (;;) {}",
        "for (;;) { try { for (;;) {} } catch {} }",
        "/^(a+)+$/.test('a'.repeat(64) + 'b')",
        "for (;;) await null",
        "const again = () => { Promise.resolve().then(again) }; again(); return 'done'",
        "for (;;) console.log('again')",
        "throw { toString() { for (;;) {} } }",
    ] {
        let (plugin, mut host) = (plugin("", body), SampleHost::default());
        let entry = &plugin.manifest().actions[0];
        let outcome = plugin.call_within(Duration::from_millis(100), entry, "", &mut host).await;
        assert_eq!(outcome.result, Err(Fault::TimeLimit), "{body}");
    }
}

#[tokio::test]
async fn a_script_that_passes_a_limit_is_stopped_with_that_cause() {
    for (body, fault) in [
        ("const kept = []; for (;;) kept.push('x'.repeat(1 << 20) + kept.length)", Fault::MemoryLimit),
        ("const kept = new ArrayBuffer(60 << 20); for (let list; ; ) list = { list }", Fault::ThrewNull),
        ("throw null", Fault::ThrewNull),
        ("new ArrayBuffer(1 << 30)", Fault::MemoryLimit),
        ("const deeper = () => deeper() + 1; deeper()", Fault::StackLimit),
        ("JSON.parse('['.repeat(1e6))", Fault::StackLimit),
        ("return 'x'.repeat(257 << 10)", Fault::OutputLimit),
        ("await new Promise(() => {})", Fault::NeverSettles),
        ("return 7", Fault::NotText("number".into())),
        ("return {}", Fault::NotText("object".into())),
    ] {
        assert_eq!(run("", body).await, Err(fault), "{body}");
    }
}

#[tokio::test]
async fn an_error_is_reported_with_its_line_even_if_nobody_awaited_it() {
    for body in ["throw new Error('no luck')", "(async () => { await null; throw new Error('no luck') })()"] {
        let cause = run("", body).await.unwrap_err().to_string();
        assert!(cause.starts_with("It threw Error: no luck\n") && cause.contains("main.js:2"), "{cause}");
    }
    let handled = "try { await Promise.reject(new Error('no luck')) } catch { return 'handled' }";
    assert_eq!(run("", handled).await.unwrap(), "handled");
}

#[tokio::test]
async fn a_script_finds_no_way_to_files_processes_or_the_network() {
    let names = "[typeof require, typeof process, typeof std, typeof os, typeof fetch, typeof native]";
    assert_eq!(run("", &format!("return [...new Set({names})].join()")).await.unwrap(), "undefined");
    for module in ["std", "qjs:os", "node:fs", "../outside.js", "./plugin.toml"] {
        assert!(
            matches!(run("", &format!("await import('{module}')")).await, Err(Fault::Threw(_))),
            "{module}"
        );
    }
}

#[tokio::test]
async fn nothing_is_remembered_between_calls() {
    let plugin = plugin("", "globalThis.calls = (globalThis.calls ?? 0) + 1; return input + calls");
    for _ in 0..2 {
        assert_eq!(call(&plugin, "run", &mut SampleHost::default()).await.result.unwrap(), "given1");
    }
}

#[tokio::test]
async fn half_a_surrogate_pair_does_not_lose_the_text() {
    assert_eq!(run("", "return 'a😀'.slice(0, 2)").await.unwrap(), "a\u{fffd}");
}

#[tokio::test]
async fn a_plugin_imports_its_own_files() {
    let mut files = files("", "import { word } from './lib/a.js'; export const run = () => word");
    files.insert("lib/a.js".into(), "export { word } from '../b.js'".into());
    files.insert("b.js".into(), "export const word = 'imported'".into());
    let outcome = call(&Plugin::new(files).unwrap(), "run", &mut SampleHost::default()).await;
    assert_eq!(outcome.result.unwrap(), "imported");
}
