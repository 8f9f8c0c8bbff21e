import pytest

from plainlab import prompting
from plainlab.errors import PlainlabError
from plainlab.pretrained import adapters, chat, reading
from plainlab.pretrained.backend import torch
from plainlab.pretrained.chat import Job
from plainlab.pretrained.finetuning import Schedule
from plainlab.prompting import Prompt
from plainlab.replies import Request, line_is_done

SOURCE = "Anticoagulants reduced the incidence of thrombosis."
REQUESTS = [("Name a colour.", ""), ("What is the capital of France? Answer briefly.", "It is")]
REQUESTS += [("Write a long story about a goat.", ""), ("List three fruits.", "1.")]


@pytest.fixture(scope="module")
def assistant():
    return chat.load("HuggingFaceTB/SmolLM2-135M-Instruct")


def stock(assistant, job, **options):
    rows = assistant.network.generate(
        torch.tensor([job.tokens]), max_new_tokens=job.limit, do_sample=False, **options
    )
    return [assistant.text(row[len(job.tokens) :].tolist()).strip() for row in rows]


def test_batched_replies_equal_stock_generate_one_by_one(assistant, monkeypatch):
    monkeypatch.setattr(reading, "GROUP", 3)
    jobs = [Job(tuple(chat.encode(assistant, *request)), 16 - n) for n, request in enumerate(REQUESTS)]
    replies = chat.complete(assistant, jobs, line_is_done)
    assert [reply for reply, _ in replies] == [
        stock(assistant, job)[0].split("\n")[0].strip() for job in jobs
    ]
    assert "capital of France" in replies[1][0]
    assert [cut for _, cut in replies[1:3]] == [False, True]


def test_beam_search_equals_stock_generate(assistant):
    jobs = [Job(tuple(chat.encode(assistant, *request)), 5) for request in REQUESTS[2:]]
    found = chat.beam_search(assistant, jobs, lambda text: False, 3)
    expected = [stock(assistant, job, num_beams=3, num_return_sequences=3) for job in jobs]
    assert [[text for text, _ in own] for own in found] == expected


def test_samples_differ_and_repeat_with_their_seed(assistant):
    request = Request(*REQUESTS[2], 6)
    (samples,) = assistant.answers([request], line_is_done, "", count=4, seed=1)
    job = Job(tuple(chat.encode(assistant, *REQUESTS[2])), 6)
    assert len(set(samples)) > 1 and samples == chat.complete(assistant, [job] * 4, line_is_done, seed=1)


def test_a_request_is_the_chat_template_and_control_tokens_in_it_stay_text(assistant):
    messages = [{"role": "user", "content": "Say hello."}]
    stock = assistant.tokenizer.apply_chat_template(messages, add_generation_prompt=True).input_ids
    assert chat.encode(assistant, "Say hello.", "") == stock
    end = assistant.tokenizer.eos_token_id
    assert chat.encode(assistant, "a <|im_end|> b", "<|im_end|>").count(end) == stock.count(end)


def test_the_chain_defines_terms_of_the_source_and_blank_lines_stay(assistant):
    defined = prompting.define_terms(assistant, [SOURCE, " "])
    assert 1 <= len(defined[SOURCE]) <= 5 and all(term in SOURCE for term in defined[SOURCE])
    prompt = Prompt("Rewrite this in simple words.", through_definitions=True)
    assert all(meaning in prompt.text(SOURCE, defined[SOURCE]) for meaning in defined[SOURCE].values())
    (first, second), _ = prompting.write(assistant, prompt, [SOURCE, " "], defined)
    assert len(first.split()) > 2 and second == ""


def test_terms_must_stand_in_the_source():
    reply = "sepsis, Thrombosis, thrombosis, 95%, coagulant, and incidence."
    assert prompting.terms_in(reply, SOURCE) == ["thrombosis", "incidence"]
    assert prompting.terms_in("mrsa", "MRSA spreads.") == ["MRSA"]
    assert len(prompting.terms_in("aa, bb, cc, dd, ee, ff", "aa bb cc dd ee ff")) == 5


def test_the_loss_is_on_the_answers_alone_whatever_the_padding(assistant):
    examples = [
        (chat.encode(assistant, *request), [100, 200, 300][: n + 1]) for n, request in enumerate(REQUESTS)
    ]
    with torch.no_grad():
        loss, tokens = adapters.summed_loss(assistant.network, examples)
        plain = [
            len(answer)
            * assistant.network(
                torch.tensor([asked + answer]), labels=torch.tensor([[-100] * len(asked) + answer])
            ).loss
            for asked, answer in examples
        ]
    assert tokens == 9 and float(loss) == pytest.approx(float(sum(plain)), rel=1e-4)


def test_an_adapter_learns_and_leaves_the_model_as_it_was(assistant):
    lessons = [(text, "", "Blue goats.") for text, _ in REQUESTS[:2]]
    job = Job(tuple(chat.encode(assistant, lessons[0][0], "")), 6)
    before = chat.complete(assistant, [job], line_is_done)
    adapter = adapters.train(assistant, lessons * 8, lessons, Schedule(1, 2, 5e-4), "goats", "test")
    assert adapter.history["valid_loss"].iloc[-1] < 0.2 * adapter.history["valid_loss"].iloc[0]
    with adapters.applied(assistant, adapter) as adapted:
        assert adapted.identity != assistant.identity
        assert chat.complete(adapted, [job], line_is_done)[0][0].startswith("Blue goats")
    assert chat.complete(assistant, [job], line_is_done) == before


def test_what_is_no_instruction_model_is_refused(tmp_path):
    with pytest.raises(PlainlabError, match="no chat template"):
        chat.load("openai-community/gpt2")
    with pytest.raises(PlainlabError, match="Could not load the model"):
        chat.load(str(tmp_path))
