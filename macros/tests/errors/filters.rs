use schemalint_macros::filter;

fn main() {
    let (min, email) = (18, "a@example.com");
    filter!(people, "age > {min} AND emial = {email}");
    filter!(people, "age = 'old' AND email = {email}");
    filter!(peple, "age > {min}");
    filter!(users, "age > {min}");
    filter!("age > {min}");

    filter!(people, "email = '{email}'");
    filter!(people, "age > 1 AND {email}");
    filter!(people, "waited > {min}");
    filter!(people, "age > {}", min);
    filter!(people, "age > {min:?}");
    filter!(people, "age > {min}", max = 3);
}
