"""A request must never run as code, and a template that only passes it on must keep working."""

import pytest

from mira.backends.programs.template import Template
from mira.core.errors import ConfigError


@pytest.mark.parametrize(
    "line",
    [
        'bash -euo pipefail -c "echo {prompt} > {out}"',
        'sh -c -- "model {prompt}" {out}',
        'bash -c -x "model {prompt}" {out}',
        'bash +e -O extglob -c "model {prompt}" {out}',
        'bash --rcfile own.sh -c "model {prompt} {out}"',
        "bash -o pipefail -c {prompt} {out}",
        "python3 -W ignore -c \"make('{prompt}')\" {out}",
        "python3 -W ignore::UserWarning -c \"make('{prompt}')\" {out}",
        "python3 \"-cmake('{prompt}')\" {out}",
        "uv run --with torch python3.12 -X utf8 -c \"make('{prompt:jazz}')\" {out}",
        "node -r ./hook.js --eval=\"make('{prompt}')\" {out}",
        "deno eval \"make('{prompt}')\" {out}",
        'docker exec gpu /bin/tcsh -c "model {prompt}" {out}',
        'python wrap.py sh -c "model {prompt}" {out}',
        'su music -c "model {prompt} {out}"',
        'su music -c "model {prompt}" {out}',
        'env -S "model {prompt}" {out}',
        'sbatch --wrap "model {prompt} {out}"',
        "ssh gpu model {prompt} {out}",
        'bash --rcfile own.sh -c "model {prompt}" {out}',
        'bash -oc pipefail "model {prompt}" {out}',
        'sh -m -c "model {prompt}" {out}',
        'sudo -E bash -c -o pipefail "model {prompt}" {out}',
        "python3 -X importtime=1 -c {prompt} {out}",
        'python -u -m wrap sh -c "model {prompt}" {out}',
        'ruby -I ./lib -e "make %q[{prompt}]" {out}',
        "python.exe -c \"make('{prompt}')\" {out}",
        "cmd.exe /c model {prompt} {out}",
        "pwsh -c model {prompt} {out}",
        "awk -v n=1 'BEGIN {{ print \"{prompt}\" }}' {out}",
    ],
)
def test_a_prompt_inside_code_is_refused(line):
    with pytest.raises(ConfigError, match="as code"):
        Template.parse(line)


@pytest.mark.parametrize(
    "line",
    [
        'model --text "{prompt}, high quality" -c {prompt} --output={out}',
        "model --text={prompt} {out}",
        'python -u gen.py -c "jazz (live), {prompt}" {out}',
        'python -W ignore -m musicgen --text "{prompt}, clean" {out}',
        'bash -eu make.sh "style: {prompt}" {out}',
        "python gen.py \"text='{prompt}'\" {out}",
        "uv run python gen.py {prompt} {out}",
        'bash -euo pipefail -c \'model "$1" > "$2"\' bash {prompt} {out}',
        "python -c 'import sys; make(sys.argv[1])' {prompt} {out}",
        'bash -c "model < {prompt_file} > {out}"',
        "ssh gpu model {prompt_file} {out}",
        "sh -c 'echo {{prompt}}' {out}",
        """model --json '{"prompt": "{prompt}", "out": "{out}"}'""",
        'model "prompt={prompt} out={out}"',
        "model --voice julia --prompt {prompt} {out}",
        "python -u gen.py \"prompt='{prompt}'\" out={out}",
        "python -m gen \"prompt='{prompt}'\" out={out}",
        "python gen.py --transport ssh --shell bash {prompt} {out}",
        'sh -c \'model "$1" "$2"\' sh "{prompt}; loud" {out}',
        "pwsh -File gen.ps1 -Prompt {prompt} -Out {out}",
        pytest.param(f"sh -c '{'true; ' * 100}model \"$@\"' sh {{prompt}} {{out}}", id="a long script"),
    ],
)
def test_a_prompt_that_is_only_passed_on_is_accepted(line):
    assert "out" in Template.parse(line).names
