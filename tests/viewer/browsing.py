"""What a person does and notices in the browser."""

import json
from pathlib import Path

from tests.service.harness import until

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_MS = 90_000

TAP = """
// Whatever is sent to the speakers also goes to an analyser.
const { connect } = AudioNode.prototype;
const { start } = AudioBufferSourceNode.prototype;
let analyser;
AudioNode.prototype.connect = function (target) {
  if (target instanceof AudioDestinationNode) {
    if (analyser?.context !== this.context) analyser = new AnalyserNode(this.context, { smoothingTimeConstant: 0 });
    connect.call(this, analyser);
  }
  return connect.call(this, target);
};
AudioBufferSourceNode.prototype.start = function (when, offset) {
  window.startedFrom = offset;
  window.wraps = this.loop;
  start.call(this, when, offset);
};
window.levelDb = () => {
  const samples = new Float32Array(analyser.fftSize);
  analyser.getFloatTimeDomainData(samples);
  return 10 * Math.log10(samples.reduce((sum, sample) => sum + sample ** 2, 0) / samples.length);
};
window.loudestHz = () => {
  if (!analyser) return 0;
  const levels = new Float32Array(analyser.frequencyBinCount);
  analyser.getFloatFrequencyData(levels);
  const peak = Math.max(...levels);
  return peak < -70 ? 0 : (levels.indexOf(peak) * analyser.context.sampleRate) / analyser.fftSize;
};
"""


def loudest_hz(page):
    """The strongest frequency that the page is sounding, or 0 in silence."""
    return page.evaluate("loudestHz()")


def hear(page, hz):
    until(lambda: abs(loudest_hz(page) - hz) < 30, PATIENCE_MS / 1000)


def node(page, take):
    return page.locator(f".node[data-take={take}]")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def download(page, label, group=None):
    """The name and the content of the file that a download button saves."""
    with page.expect_download() as saving:
        button(page, f"{group}: download {label}" if group else f"Download {label}").click()
    return saving.value.suggested_filename, Path(saving.value.path()).read_bytes()


def id_of(folder):
    return json.loads((folder / "journal.jsonl").read_text().partition("\n")[0])["id"]


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
