use schemalint_macros::filter;

fn main() {
    let (number, text) = (18_i32, "a@example.com");
    filter!(people, "age > {text}");
    filter!(people, "email = {number}");
    filter!(people, "id IN ({texts})", texts = [text]);
    filter!(people, "score > {absent}");
}
