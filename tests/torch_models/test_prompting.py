import pytest

from plainlab.errors import PlainlabError
from plainlab.pretrained import chat, prompting
from plainlab.pretrained.backend import torch

SOURCE = "Anticoagulants reduced the incidence of thrombosis."


@pytest.fixture(scope="module")
def assistant():
    return chat.load("HuggingFaceTB/SmolLM2-135M-Instruct")


def test_batched_replies_equal_stock_generate_one_by_one(assistant):
    requests = [("Name a colour.", ""), ("What is the capital of France? Answer briefly.", "It is")]
    requests += [("Write a long story about a goat.", ""), ("List three fruits.", "1.")]
    prompts = [chat.encode(assistant, *request) for request in requests]
    replies = chat.complete(assistant, prompts, 16, lambda text: "\n" in text.lstrip())
    for prompt, (reply, _) in zip(prompts, replies, strict=True):
        stock = assistant.network.generate(torch.tensor([prompt]), max_new_tokens=16, do_sample=False)
        text = assistant.tokenizer.decode(stock[0, len(prompt) :], skip_special_tokens=True)
        assert reply == text.strip().split("\n")[0].strip()
    assert "capital of France" in replies[1][0]
    assert [cut for _, cut in replies[1:3]] == [False, True]


def test_a_request_is_the_chat_template_and_control_tokens_in_it_stay_text(assistant):
    messages = [{"role": "user", "content": "Say hello."}]
    stock = assistant.tokenizer.apply_chat_template(messages, add_generation_prompt=True).input_ids
    assert chat.encode(assistant, "Say hello.", "") == stock
    end = assistant.tokenizer.eos_token_id
    assert chat.encode(assistant, "a <|im_end|> b", "<|im_end|>").count(end) == stock.count(end)


def test_the_chain_defines_terms_of_the_source_and_blank_lines_stay(assistant):
    made = prompting.candidates(assistant, [SOURCE, " "], {"plain": "Rewrite this in simple words."})
    assert list(made.outputs) == ["plain", "plain+definitions"]
    assert all(len(first.split()) > 2 and second == "" for first, second in made.outputs.values())
    assert 1 <= len(made.definitions) <= 5
    assert all(term in SOURCE for term in made.definitions["term"])


def test_terms_must_stand_in_the_source():
    reply = "sepsis, Thrombosis, thrombosis, 95%, coagulant, and incidence."
    assert prompting.terms_in(reply, SOURCE) == ["thrombosis", "incidence"]
    assert prompting.terms_in("mrsa", "MRSA spreads.") == ["MRSA"]
    assert len(prompting.terms_in("aa, bb, cc, dd, ee, ff", "aa bb cc dd ee ff")) == 5


@pytest.mark.parametrize(
    ("reply", "output"),
    [
        ('It helps."', "It helps."),
        ('It helps." This version is simpler.', "It helps."),
        ('We call it "sepsis." It is bad."', 'We call it "sepsis." It is bad.'),
        ('"Sepsis" is bad."', '"Sepsis" is bad.'),
        ("It never closes.", "It never closes."),
        ('The 12" pipe was cut."', 'The 12" pipe was cut.'),
        ('He said:"stop" and left.” Is that better?', 'He said:"stop" and left.'),
        ('It helps".\n\nI hope that helps.', "It helps"),
        ('One paragraph.\n\nAnd another."', "One paragraph.\n\nAnd another."),
    ],
)
def test_chatter_after_the_answer_is_dropped(reply, output):
    assert prompting.unquote(reply) == output


def test_what_is_no_instruction_model_is_refused(tmp_path):
    with pytest.raises(PlainlabError, match="no chat template"):
        chat.load("openai-community/gpt2")
    with pytest.raises(PlainlabError, match="Could not load the model"):
        chat.load(str(tmp_path))
