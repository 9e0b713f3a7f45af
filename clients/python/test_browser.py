"""Run by `cargo xtask test clients::`, which gives PROGRAM and SITE."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
import unittest

import tabwire

PROGRAM, SITE = os.environ["PROGRAM"], os.environ["SITE"]
# This wait says that it has begun, and then holds its tab for longer than the next action would queue.
ENDLESS = {"script": "(console.error('began'), false)", "timeout_ms": 300_000}


class Blocking(unittest.TestCase):
    def fails(self, code, call, *arguments, **named):
        with self.assertRaises(tabwire.TabwireError) as caught:
            call(*arguments, **named)
        self.assertEqual(caught.exception.code, code, caught.exception)
        self.assertTrue(caught.exception.hint)
        return caught.exception

    def test_a_program_and_a_model_share_a_browser(self):
        with tabwire.Browser(binary=PROGRAM, viewport="800x600", allowed_domains=["127.0.0.1"]) as browser:
            browser.open(SITE + "/stock")
            self.assertEqual(len(browser.collect()["rows"]), 900)
            browser.open(SITE + "/")
            text = 'Zoë "\u2028 😀'
            browser.fill("input", text, timeout_ms=60_000)
            self.assertEqual(
                browser.evaluate("[document.querySelector('input').value, innerWidth]")["value"], [text, 800]
            )
            self.assertIs(self.fails("element_not_found", browser.click, "@e9999").input_sent, False)
            self.fails("domain_blocked", browser.open, SITE.replace("127.0.0.1", "localhost"))

            [tool] = browser.tools()
            clicked = browser.dispatch(tool["name"], '{"action": "click", "selector": "button"}')
            self.assertRegex(clicked.text, r"(?s)^<untrusted>.*Saved")
            self.assertEqual(browser.dispatch("browse", {"action": "screenshot"}).images[0].mime_type, "image/png")
            for call in [("browse", "{"), ("browse", "[]"), ("other", {}), ("browse", {"action": "fly"})]:
                self.assertTrue(browser.dispatch(*call).is_error, call)
        self.fails("session_lost", browser.snapshot)
        self.fails("session_lost", browser.dispatch, "browse", {"action": "snapshot"})

    def test_a_bad_start_names_its_cause(self):
        self.assertIn(
            "VIEWPORT", self.fails("invalid_arguments", tabwire.Browser(binary=PROGRAM, viewport="x").tabs).message
        )
        self.fails("not_permitted", tabwire.Browser(binary=PROGRAM, enabled=False).start)
        self.fails("launch_failed", tabwire.Browser, binary=PROGRAM + ".missing")
        self.assertRaises(TypeError, tabwire.Browser, binary=PROGRAM, allowed_domain=["example.com"])
        self.assertRaises(ValueError, tabwire.Browser, binary=PROGRAM, allow="")

    def test_a_block_in_the_environment_stays(self):
        env = {"TABWIRE_BLOCKED_DOMAINS": "127.0.0.1"}
        with tabwire.Browser(binary=PROGRAM, env=env, blocked_domains=["example.com"]) as browser:
            self.fails("domain_blocked", browser.open, SITE)

    def test_an_interrupt_stops_the_action(self):
        def interrupt():
            while "began" not in str(browser.console()):
                pass
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        with tabwire.Browser(binary=PROGRAM) as browser:
            browser.open(SITE)
            threading.Thread(target=interrupt, daemon=True).start()
            self.assertRaises(KeyboardInterrupt, browser.wait, **ENDLESS)
            self.assertIn("Saved", browser.click("button")["changes"])

    def test_nothing_outlives_a_program_that_forgets_to_close(self):
        for ending in ["pass", "import os; os._exit(0)"]:
            script = f"import tabwire; browser = tabwire.Browser(binary={PROGRAM!r}); browser.start(); {ending}"
            # tabwire inherits standard error, so reading that to its end waits for tabwire too.
            ran = subprocess.run([sys.executable, "-c", script], cwd=sys.path[0], capture_output=True, timeout=120)
            self.assertEqual((ran.returncode, ran.stderr), (0, b""))

    @unittest.skipUnless(hasattr(os, "fork"), "only Unix forks")
    def test_a_forked_child_neither_holds_the_browser_nor_ends_it(self):
        browser = tabwire.Browser(binary=PROGRAM)
        browser.open(SITE)
        (tried, has_tried), (released, release) = os.pipe(), os.pipe()
        if (child := os.fork()) == 0:
            try:
                os.close(release)
                self.assertRaises(tabwire.TabwireError, browser.snapshot)
                browser.close()
                os.write(has_tried, b"!")
                os.read(released, 1)
            finally:
                os._exit(0)
        os.close(has_tried)
        self.assertEqual(os.read(tried, 1), b"!")
        self.assertIn("Saved", browser.click("button")["changes"])
        browser.close()
        # A program that had to be killed has another status.
        self.assertEqual(browser._connection._process.returncode, 0)
        os.close(release)
        os.waitpid(child, 0)

    def test_a_malformed_call_is_a_result(self):
        with tabwire.Browser(binary=PROGRAM) as browser:
            for arguments in ["[]", "null", "[" * 100_000]:
                self.assertRegex(browser.dispatch("browse", arguments).text, "not (a )?JSON")
            with self.assertRaises(tabwire.TabwireError) as refusal:
                browser.evaluate("1" * 20_000_000)
            self.assertEqual(refusal.exception.code, "limit_exceeded")


class Async(unittest.IsolatedAsyncioTestCase):
    async def test_cancelling_a_task_stops_its_action(self):
        async with tabwire.AsyncBrowser(binary=PROGRAM) as browser:
            await browser.open(SITE)
            endless = asyncio.create_task(browser.wait(**ENDLESS))
            while "began" not in str(await browser.console()):
                self.assertFalse(endless.done())
            endless.cancel()
            await asyncio.wait([endless])
            self.assertIn("Saved", (await browser.click("button"))["changes"])
            self.assertIn("Saved", (await browser.dispatch("browse", {"action": "snapshot"})).text)


if __name__ == "__main__":
    unittest.main()
