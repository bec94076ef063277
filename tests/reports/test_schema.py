import json
from pathlib import Path

import jsonschema
import pytest

from referee.reports.folder import OutputFolder
from referee.reports.render.screen import Screen
from referee.reports.render.terminal import show_report
from referee.reports.schema import Report, dump_report, json_schema
from support.ci_forms import OUTCOMES, outcome
from support.command import SCHEMA
from support.results import CONVENTION, PUBLISHED, campaign, fault, report_of

SAMPLE = Path(__file__).parents[1] / "fixtures" / "report-v1.json"


def test_the_published_schema_is_current():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    renew = "python -m referee.reports.schema > reports/report.schema.json"
    assert json.loads(json_schema()) == SCHEMA, f"run: {renew}"


def test_a_report_is_valid_and_reads_back():
    faults = fault(PUBLISHED), fault(CONVENTION), fault("SW-RENT-2", confirmed=False)
    report = report_of(campaign(*faults), contracts=Path("not utf-8 \udcff"))
    document = json.loads(dump_report(report))
    jsonschema.validate(document, SCHEMA)
    assert Report.model_validate(document) == report


@pytest.mark.parametrize("name", OUTCOMES)
def test_every_outcome_is_valid(name):
    jsonschema.validate(json.loads(dump_report(outcome(name))), SCHEMA)


def test_the_schema_refuses_a_raw_amount_that_is_a_json_number():
    document = json.loads(dump_report(report_of(campaign(fault(PUBLISHED)))))
    document["games"][0]["findings"][0]["differences"][0]["actual"]["raw"] = 24 * 10**18
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document, SCHEMA)


def test_a_stored_report_of_version_1_still_opens(capsys):
    jsonschema.validate(json.loads(SAMPLE.read_text()), SCHEMA)
    show_report(Screen(), Report.model_validate_json(SAMPLE.read_text()), OutputFolder(Path("out")))
    assert "FAIL (swarmopoly; stages: fuzz)" in capsys.readouterr().out
